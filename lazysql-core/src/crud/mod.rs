//! Everyday statements on one table, built from values so that no name or value can become SQL.

mod filter;

use serde_json::value::RawValue;

use crate::catalog::{Event, Object};
use crate::dialect::{Dialect, Insert};
use crate::error::{Code, Error, Result};
use crate::text;
use crate::value::{Value, value_from_json};

/// SQL Server takes no more rows in one `VALUES`.
const MAX_ROWS: usize = 1_000;
const MAX_VALUES: usize = 10_000;
/// SQL Server takes 2,100 parameters in one statement.
const MAX_VALUES_PER_STATEMENT: usize = 2_000;

/// Values by the name of their column.
pub type Row = Vec<(String, Value<'static>)>;

/// What to do with a table.
#[derive(Debug, Clone, PartialEq)]
pub enum Operation {
    /// Read this many rows, in the order of its key.
    Head(u64),
    /// Count its rows, or those that match.
    Count(Option<Filter>),
    /// Add rows, and return their keys.
    Insert(Vec<Row>),
    /// Set columns of the rows that match.
    Update(Row, Filter),
    /// Remove the rows that match.
    Delete(Filter),
}

/// A condition on a table's rows.
#[derive(Debug, Clone, PartialEq)]
pub struct Filter {
    /// Exactly one SQL expression. Its placeholders are `?`, or the engine's numbered ones.
    pub expression: String,
    /// A value for each placeholder.
    pub params: Vec<Value<'static>>,
}

/// Reads a JSON object of column values, or an array of them, keeping every digit.
pub fn rows_from_json(json: &str) -> Result<Vec<Row>> {
    type Raw<'a> = std::collections::BTreeMap<String, &'a RawValue>;
    let raw = serde_json::from_str::<Vec<Raw<'_>>>(json).or_else(|_| serde_json::from_str(json).map(|row| vec![row]));
    let row = |row: Raw<'_>| row.into_iter().map(|(name, raw)| Ok((name, value_from_json(raw)?))).collect();
    raw.and_then(|rows| rows.into_iter().map(row).collect()).map_err(|_| {
        Error::new(Code::InvalidArgument, "a row must be a JSON object").help("write it as {\"column\": value}")
    })
}

/// A statement in the making.
struct Draft<'a> {
    dialect: &'a dyn Dialect,
    table: &'a Object,
    params: Vec<Value<'static>>,
}

impl Operation {
    /// Whether it needs a review.
    pub fn is_write(&self) -> bool {
        !matches!(self, Self::Head(_) | Self::Count(_))
    }

    /// The SQL and its parameters.
    pub(crate) fn to_sql(&self, dialect: &dyn Dialect, table: &Object) -> Result<(String, Vec<Value<'static>>)> {
        let mut draft = Draft { dialect, table, params: Vec::new() };
        let name = if table.needs_schema { table.full_name().quoted(dialect) } else { dialect.quote(&table.name) };
        let sql = match self {
            Self::Head(rows) => {
                let key = table.row_key().map(|key| format!(" ORDER BY {}", draft.list(key))).unwrap_or_default();
                dialect.first_rows(&format!("* FROM {name}{key}"), *rows)
            }
            Self::Count(None) => format!("SELECT count(*) AS {} FROM {name}", dialect.quote("count")),
            Self::Count(Some(filter)) => {
                format!("SELECT count(*) AS {} FROM {name} WHERE {}", dialect.quote("count"), draft.filter(filter)?)
            }
            Self::Insert(rows) => draft.insert(&name, rows)?,
            Self::Update(set, _) if set.is_empty() => return Err(invalid("no column is set", "name at least one")),
            Self::Update(set, filter) => {
                let set = draft.resolve(set)?.into_iter();
                let set: Vec<_> =
                    set.map(|(column, value)| format!("{} = {}", dialect.quote(column), draft.bind(value))).collect();
                format!("UPDATE {name} SET {} WHERE {}", set.join(", "), draft.filter(filter)?)
            }
            Self::Delete(filter) => format!("DELETE FROM {name} WHERE {}", draft.filter(filter)?),
        };
        Ok((sql, draft.params))
    }
}

fn invalid(cause: impl Into<String>, help: impl Into<String>) -> Error {
    Error::new(Code::InvalidArgument, cause).help(help)
}

impl<'a> Draft<'a> {
    fn bind(&mut self, value: &Value<'static>) -> String {
        self.params.push(value.clone());
        self.dialect.placeholder(self.params.len())
    }

    fn list<'n>(&self, columns: impl IntoIterator<Item = &'n str>) -> String {
        columns.into_iter().map(|column| self.dialect.quote(column)).collect::<Vec<_>>().join(", ")
    }

    /// The row with its columns as the table spells and orders them.
    fn resolve<'r>(&self, row: &'r Row) -> Result<Vec<(&'a str, &'r Value<'static>)>> {
        let columns = &self.table.columns;
        let mut resolved = Vec::with_capacity(row.len());
        for (name, value) in row {
            let exact = columns.iter().position(|column| column.name == *name);
            let mut alike = (0..columns.len()).filter(|&at| columns[at].name.to_lowercase() == name.to_lowercase());
            let Some(at) = exact.or_else(|| alike.next().filter(|_| alike.next().is_none())) else {
                let nearest = text::nearest(name, columns.iter().map(|column| column.name.as_str()), 3);
                let help = match nearest.is_empty() {
                    true => "describe the table to see its columns".to_owned(),
                    false => format!("did you mean {}?", nearest.join(" or ")),
                };
                let cause = format!("{} has no column `{}`", self.table.name, text::excerpt(name, 80));
                return Err(Error::new(Code::UnknownColumn, cause).help(help));
            };
            resolved.push((at, value));
        }
        resolved.sort_by_key(|(at, _)| *at);
        if let Some(twice) = resolved.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(invalid(format!("`{}` is given twice", columns[twice[0].0].name), "give each column once"));
        }
        Ok(resolved.into_iter().map(|(at, value)| (columns[at].name.as_str(), value)).collect())
    }

    /// Neighbours with the same columns share a statement, so that a column left out gets its default, not NULL.
    fn insert(&mut self, table: &str, rows: &[Row]) -> Result<String> {
        if rows.is_empty() {
            return Err(invalid("there is no row to insert", "give at least one"));
        }
        if rows.len() > MAX_ROWS || rows.iter().map(Vec::len).sum::<usize>() > MAX_VALUES {
            return Err(Error::new(
                Code::TooLarge,
                format!("one insert takes {MAX_ROWS} rows and {MAX_VALUES} values"),
            )
            .help("send it in parts"));
        }
        let numbered = self.table.columns.iter().find(|column| column.identity.is_some()).map(|c| c.name.as_str());
        let mut keys = self.table.primary_key().unwrap_or_default();
        keys.extend(numbered.filter(|column| !keys.contains(column)));
        let mut rows = rows.iter().map(|row| self.resolve(row)).collect::<Result<Vec<_>>>()?;
        // NULL for a numbered column asks for its next number.
        rows.iter_mut()
            .for_each(|row| row.retain(|(column, value)| Some(*column) != numbered || **value != Value::Null));

        let mut statements = Vec::new();
        for alike in rows.chunk_by(|a, b| a.iter().map(|cell| cell.0).eq(b.iter().map(|cell| cell.0))) {
            let columns: Vec<_> = alike[0].iter().map(|(column, _)| *column).collect();
            for part in alike.chunks(MAX_VALUES_PER_STATEMENT.checked_div(columns.len()).unwrap_or(1).max(1)) {
                let tuples = part.iter().map(|row| row.iter().map(|(_, value)| self.bind(value)).collect::<Vec<_>>());
                let tuples: Vec<_> = tuples.map(|tuple| format!("({})", tuple.join(", "))).collect();
                let numbered = numbered.filter(|column| !columns.contains(column));
                statements.push(self.dialect.insert(&Insert {
                    table,
                    columns: &self.list(columns.iter().copied()),
                    rows: &tuples,
                    keys: &keys.iter().map(|key| self.dialect.quote(key)).collect::<Vec<_>>(),
                    numbered: numbered.map(|column| self.dialect.quote(column)).as_deref(),
                    has_triggers: self.table.triggers.iter().any(|t| !t.disabled && t.events.contains(&Event::Insert)),
                }));
            }
        }
        Ok(statements.join(";\n"))
    }
}
