//! `lazysql propose`

use lazysql_core::Result;
use lazysql_core::gate::OnWrite;

use crate::app::{App, submit};
use crate::input::Statement;
use crate::output::Exit;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    statement: Statement,
    /// Why it is needed, for the reviewer
    #[arg(long)]
    note: Option<String>,
}

pub(super) async fn run(app: &App, args: Args) -> Result<Exit> {
    let mut request = args.statement.request()?.on_write(OnWrite::Propose);
    (request.purpose, request.caller) = (args.note, app.caller(None));
    Ok(app.output.respond(&submit(&app.gate()?, request).await, app.output.format(None)))
}
