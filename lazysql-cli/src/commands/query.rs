//! `lazysql query`

use lazysql_core::Result;
use lazysql_core::gate::OnWrite;
use lazysql_core::render::Format;

use crate::app::{App, submit};
use crate::input::Statement;
use crate::output::Exit;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    statement: Statement,
    /// The most rows to show: 200 unless given, and at most 5000
    #[arg(long, value_name = "N")]
    max_rows: Option<u64>,
    /// The rows to skip
    #[arg(long, value_name = "N", default_value_t = 0)]
    offset: u64,
    /// table, json, toon, markdown, tsv, csv or jsonl
    #[arg(long)]
    format: Option<Format>,
}

pub(super) async fn run(app: &App, args: Args) -> Result<Exit> {
    let mut request = args.statement.request()?.on_write(OnWrite::Refuse);
    (request.max_rows, request.offset, request.caller) = (args.max_rows, args.offset, app.caller(args.format));
    Ok(app.output.respond(&submit(&app.gate()?, request).await, app.output.format(args.format)))
}
