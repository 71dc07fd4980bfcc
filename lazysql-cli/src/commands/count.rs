//! `lazysql count`

use lazysql_core::crud::{Filter, Operation};
use lazysql_core::{Result, params_from_json};

use crate::app::App;
use crate::output::Exit;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    table: super::head::Table,
    /// Count only the rows that match this condition
    #[arg(long = "where", value_name = "SQL", allow_hyphen_values = true)]
    expression: Option<String>,
    /// Values for its placeholders, as a JSON array
    #[arg(long, value_name = "JSON", requires = "expression")]
    params: Option<String>,
}

pub(super) async fn run(app: &App, args: Args) -> Result<Exit> {
    let params = args.params.as_deref().map_or(Ok(Vec::new()), params_from_json)?;
    args.table.read(app, Operation::Count(args.expression.map(|expression| Filter { expression, params }))).await
}
