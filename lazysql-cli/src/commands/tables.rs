//! `lazysql tables`

use lazysql_core::Result;
use lazysql_core::render::Format;
use lazysql_core::schema::Layout;

use super::schema::{Counted, show};
use crate::app::App;
use crate::output::Exit;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    tables: Counted,
    /// table, json, toon, markdown, tsv, csv or jsonl
    #[arg(long)]
    format: Option<Format>,
}

pub(super) async fn run(app: &App, args: Args) -> Result<Exit> {
    show(app, args.tables.request(Layout::Tables), args.format).await
}
