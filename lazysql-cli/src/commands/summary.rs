//! `lazysql summary`

use lazysql_core::Result;
use lazysql_core::schema::Layout;

use super::schema::{Counted, show};
use crate::app::App;
use crate::output::Exit;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    tables: Counted,
}

pub(super) async fn run(app: &App, args: Args) -> Result<Exit> {
    show(app, args.tables.request(if app.output.json { Layout::Data } else { Layout::Summary }), None).await
}
