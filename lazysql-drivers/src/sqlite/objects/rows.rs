//! How many rows a table has. SQLite keeps no count, so a small table is counted and a large one estimated.

use lazysql_core::catalog::{Object, ObjectKind};
use lazysql_core::dialect::{Dialect, Sqlite};
use rusqlite::{Connection, Result};

/// The most rows that are counted one by one.
const FEW: i64 = 1_000;
/// The most row ids that a table may span and still be counted, which SQLite does a page at a time.
const COUNTABLE: i64 = 100_000;

/// Views and virtual tables aren't counted, since that would run them.
pub(super) fn count(connection: &Connection, table: &mut Object) -> Result<()> {
    if table.kind != ObjectKind::Table || table.engine.is_some() {
        return Ok(());
    }
    let name = format!("main.{}", Sqlite.quote(&table.name));
    let number = |sql: &str| connection.query_row(sql, [], |row| row.get::<_, i64>(0));
    // A table with a missing collation, or a name that isn't UTF-8, can't be opened.
    let Ok(mut rows) = number(&format!("SELECT count(*) FROM (SELECT 1 FROM {name} LIMIT {FEW})")) else {
        return Ok(());
    };
    table.rows_exact = true;
    if rows == FEW {
        let span =
            number(&format!("SELECT (SELECT max(_rowid_) FROM {name}) - (SELECT min(_rowid_) FROM {name}) + 1")).ok();
        let analysed = || connection.query_row(include_str!("analysed_rows.sql"), [&table.name], |row| row.get(0)).ok();
        // A row takes at least 8 bytes, so a wider span is mostly gaps.
        let room = number("SELECT page_count * page_size / 8 FROM pragma_page_count, pragma_page_size")?;
        let estimate = match span {
            Some(..=COUNTABLE) => None,
            _ => analysed().filter(|rows| *rows > COUNTABLE).or(span.filter(|span| *span <= room)),
        };
        table.rows_exact = estimate.is_none();
        rows = estimate.map_or_else(|| number(&format!("SELECT count(*) FROM {name}")), Ok)?;
    }
    table.rows = u64::try_from(rows).ok();
    Ok(())
}
