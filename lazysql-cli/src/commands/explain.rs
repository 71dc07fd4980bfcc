//! `lazysql explain`

use lazysql_core::Result;

use crate::app::{App, cancellable};
use crate::input::Statement;
use crate::output::Exit;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    statement: Statement,
}

pub(super) async fn run(app: &App, args: Args) -> Result<Exit> {
    let (gate, mut request) = (app.gate()?, args.statement.request()?);
    request.caller = app.caller(None);
    let mut response = cancellable(&gate, request, |request| gate.explain(request)).await;
    if let Some(plan) = response.plan.as_ref().filter(|_| app.output.json) {
        response.fields.insert("steps".to_owned(), serde_json::to_value(&plan.steps).unwrap_or_default());
        return Ok(app.output.report(response));
    }
    Ok(app.output.respond(&response, app.output.format(None)))
}
