//! `lazysql undo`

use lazysql_core::gate::{OnWrite, Request};
use lazysql_core::{Code, Result};

use crate::app::{App, cancellable};
use crate::output::Exit;
use crate::terminal::Terminal;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The id of the review that applied the write
    id: String,
    /// Why it is needed, for the reviewer
    #[arg(long)]
    note: Option<String>,
}

pub(super) async fn run(app: &App, Args { id, note }: Args) -> Result<Exit> {
    let gate = app.gate()?;
    let mut request = Request::default().on_write(OnWrite::Propose);
    (request.purpose, request.caller) = (note, app.caller(None));
    let mut response = cancellable(&gate, request.clone(), |request| gate.undo(&id, None, request)).await;
    if response.error.as_ref().is_some_and(|error| error.code == Code::SecretNeeded)
        && let Some(terminal) = Terminal::open(false)
        && let Some(secret) = terminal.password(&gate.record(&id).await?.proposal.target)
    {
        response = cancellable(&gate, request, |request| gate.undo(&id, Some(secret), request)).await;
    }
    Ok(app.output.respond(&response, app.output.format(None)))
}
