//! `lazysql head`

use lazysql_core::Result;
use lazysql_core::crud::Operation;
use lazysql_core::gate::Request;
use lazysql_core::render::Format;

use crate::app::{App, cancellable};
use crate::output::Exit;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    table: Table,
    /// How many rows
    #[arg(long, short = 'n', value_name = "N", default_value_t = 10)]
    limit: u64,
}

/// A table to read.
#[derive(clap::Args)]
pub(super) struct Table {
    /// A configured name, a URL or a SQLite file
    #[arg(value_name = "CONN")]
    connection: String,
    /// The table or view
    table: String,
    /// table, json, toon, markdown, tsv, csv or jsonl
    #[arg(long)]
    format: Option<Format>,
}

impl Table {
    pub(super) async fn read(self, app: &App, operation: Operation) -> Result<Exit> {
        let (gate, mut request) = (app.gate()?, Request::default().on(self.connection));
        request.caller = app.caller(self.format);
        let response =
            cancellable(&gate, request, |request| gate.submit_operation(&self.table, &operation, request)).await;
        Ok(app.output.respond(&response, app.output.format(self.format)))
    }
}

pub(super) async fn run(app: &App, args: Args) -> Result<Exit> {
    args.table.read(app, Operation::Head(args.limit)).await
}
