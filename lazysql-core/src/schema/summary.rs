//! Overviews for a person: sizes, keys and indexes, without the columns.

use super::describe;
use super::spelling::{self, Speller, one_line};
use crate::catalog::Object;
use crate::response::ResultSet;
use crate::value::{Column, Value};

/// A table's size, and then a line for each key and index.
pub(crate) fn entry(speller: Speller<'_>, table: &Object) -> String {
    let size = spelling::rows(table).into_iter().chain([spelling::count(table.columns.len(), "column")]);
    let title =
        format!("{} {}: {}", spelling::kind(table.kind), speller.object(table), size.collect::<Vec<_>>().join(", "));
    let indexes = table.indexes.iter().map(|index| format!("  index {}", describe::index(speller, index)));
    let keys =
        table.foreign_keys.iter().map(|key| format!("  foreign key {}", describe::foreign_key(speller, key, table)));
    std::iter::once(title).chain(indexes).chain(keys).map(|line| format!("\n{}", one_line(&line))).collect()
}

/// A row for each table.
pub(crate) fn table(tables: &[&Object]) -> ResultSet {
    let columns = [
        ("schema", "text"),
        ("name", "text"),
        ("kind", "text"),
        ("rows", "integer"),
        ("exact", "boolean"),
        ("columns", "integer"),
    ];
    let row = |table: &&Object| {
        let mut row = [&table.schema, &table.name, spelling::kind(table.kind)].map(Value::from).to_vec();
        row.push(table.rows.map_or(Value::Null, |rows| Value::Int(rows as i64)));
        row.extend([Value::Bool(table.rows_exact), Value::Int(table.columns.len() as i64)]);
        row
    };
    ResultSet {
        statement: 1,
        columns: Some(columns.map(|(name, kind)| Column { name: name.into(), type_name: kind.into() }).to_vec()),
        rows: tables.iter().map(row).collect(),
        ..ResultSet::default()
    }
}
