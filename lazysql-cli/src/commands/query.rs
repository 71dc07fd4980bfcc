//! `lazysql query`

use lazysql_core::Result;
use lazysql_core::gate::OnWrite;
use lazysql_core::render::Format;

use crate::app::{App, cancellable, submit};
use crate::export::Stdout;
use crate::input::Statement;
use crate::output::Exit;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    statement: Statement,
    /// The most rows to show: 200 unless given, and at most 5000
    #[arg(long, value_name = "N")]
    max_rows: Option<u64>,
    /// Stream every row, uncut: as CSV, unless another format is given
    #[arg(long, conflicts_with = "max_rows")]
    all: bool,
    /// The rows to skip
    #[arg(long, value_name = "N", default_value_t = 0)]
    offset: u64,
    /// table, json, toon, markdown, tsv, csv or jsonl
    #[arg(long)]
    format: Option<Format>,
}

pub(super) async fn run(app: &App, args: Args) -> Result<Exit> {
    let mut request = args.statement.request()?.on_write(OnWrite::Refuse);
    let format = app.output.format(args.format.or(args.all.then_some(Format::Csv)));
    (request.max_rows, request.offset, request.caller) = (args.max_rows, args.offset, app.caller(Some(format)));
    let gate = app.gate()?;
    if !args.all {
        return Ok(app.output.respond(&submit(&gate, request).await, format));
    }
    let mut out = Stdout::new();
    let response = cancellable(&gate, request, |request| gate.export(request, &mut out)).await;
    let rows = response.fields.get("rowCount").and_then(serde_json::Value::as_u64);
    out.finish(rows);
    if rows.is_none() {
        return Ok(app.output.report(response));
    }
    // Standard output holds the rows by now, so all else goes beside them.
    if response.status.is_error() || !response.notices.is_empty() {
        app.output.remark(&response.clone().rendered(Format::Table, usize::MAX).text);
    }
    Ok(Exit::of(&response))
}
