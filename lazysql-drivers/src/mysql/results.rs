//! Passes the server's result sets and warnings to a sink.

use lazysql_core::driver::{Flow, RowSink};
use mysql_async::prelude::Protocol;
use mysql_async::{QueryResult, Result, TextProtocol, Value as Wire};

use super::values;

pub(super) const SHOW_WARNINGS: &str = "SHOW WARNINGS LIMIT 20";

/// The rewritten query that comes with every EXPLAIN.
const EXPLAIN_NOTE: u16 = 1003;

/// Delivers the current result set until it ends or the sink stops, and counts the rows that it read.
pub(super) async fn deliver<P: Protocol>(
    result: &mut QueryResult<'_, '_, P>,
    sink: &mut dyn RowSink,
    is_mariadb: bool,
) -> Result<(Flow, u64)> {
    let columns = result.columns().unwrap_or_default();
    if !columns.is_empty() {
        sink.columns(columns.iter().map(values::describe).collect());
    }
    let mut count = 0;
    while let Some(row) = result.next().await? {
        count += 1;
        let value = |(at, column)| values::value(row.as_ref(at).unwrap_or(&Wire::NULL), column, is_mariadb);
        if sink.row(&columns.iter().enumerate().map(value).collect::<Vec<_>>()) == Flow::Stop {
            return Ok((Flow::Stop, count));
        }
    }
    Ok((Flow::Continue, count))
}

/// Reads past the current result, and counts its rows.
pub(super) async fn skip<P: Protocol>(result: &mut QueryResult<'_, '_, P>) -> Result<u64> {
    let mut count = 0;
    while result.next().await?.is_some() {
        count += 1;
    }
    Ok(count)
}

/// Whether the text protocol would round a column of the current result.
pub(super) fn would_round<P: Protocol>(result: &QueryResult<'_, '_, P>) -> bool {
    result.columns_ref().iter().any(values::is_rounded_as_text)
}

/// Delivers the answer to [`SHOW_WARNINGS`]. With a `count` of none it is an earlier statement's, which MariaDB keeps.
pub(super) async fn warnings(
    result: &mut QueryResult<'_, '_, TextProtocol>,
    count: u16,
    sink: &mut dyn RowSink,
) -> Result<()> {
    let shown = result.try_collect::<(String, u16, Vec<u8>)>().await?;
    if count == 0 {
        return Ok(());
    }
    for (level, _, message) in shown.iter().flatten().filter(|(_, number, _)| *number != EXPLAIN_NOTE) {
        sink.notice(&format!("{}: {}", level.to_ascii_uppercase(), String::from_utf8_lossy(message)));
    }
    if usize::from(count) > shown.len() {
        sink.notice(&format!("NOTE: {} more warnings are not shown", usize::from(count) - shown.len()));
    }
    Ok(())
}
