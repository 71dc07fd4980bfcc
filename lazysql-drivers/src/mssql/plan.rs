//! The plan of a read, which the server gives in place of its rows while `SHOWPLAN_ALL` is on.

use lazysql_core::driver::{RowSink, Step};
use lazysql_core::{Code, Error, Result};

use super::link::Link;
use super::params::Request;

pub(super) async fn run(link: &mut Link, step: Step<'_>, rows: &mut dyn RowSink) -> Result<()> {
    // The setting must have its batch to itself.
    let shown = match link.row("SET SHOWPLAN_ALL ON").await {
        Ok(_) => show(link, step, rows).await,
        Err(refusal) if refusal.code == Code::ConnectionLost => return Err(refusal),
        Err(_) => return Err(no_plans()),
    };
    link.is_in_step = link.row("SET SHOWPLAN_ALL OFF").await.is_ok();
    shown
}

async fn show(link: &mut Link, step: Step<'_>, rows: &mut dyn RowSink) -> Result<()> {
    // Some servers take the setting and ignore it. A plan has many columns, and this query's own answer has one.
    if link.row("SELECT 1").await?.len() <= 1 {
        return Err(no_plans());
    }
    link.run(Request::with_literals(step, super::lex(step.sql()).tokens()), None, rows).await.map(drop)
}

fn no_plans() -> Error {
    Error::new(Code::SqlError, "this server shows no plans with SHOWPLAN_ALL").help("nothing ran; use its own tools")
}
