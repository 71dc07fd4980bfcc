//! What differs between the engines' languages.

mod mssql;
mod mysql;
mod postgres;
mod sqlite;

pub use mssql::MsSql;
pub use mysql::MySql;
pub use postgres::Postgres;
pub use sqlite::Sqlite;

use crate::classify::{Analysis, Grammar};

/// The dialects that lazysql brings.
pub fn built_in() -> &'static [&'static dyn Dialect] {
    &[&Postgres, &MySql, &MsSql, &Sqlite]
}

/// One engine's SQL.
pub trait Dialect: Send + Sync {
    /// The name that `--dialect` takes.
    fn name(&self) -> &'static str;

    /// Splits and judges a whole text, from the text alone. It never panics, whatever the input.
    fn analyze(&self, sql: &str) -> Analysis;

    /// How its statements are explained, if they can be.
    #[cfg(feature = "gate")]
    fn planner(&self) -> Option<&dyn crate::plan::Planner> {
        None
    }

    /// How its writes are previewed, guarded and undone. Without this they are unguarded.
    #[cfg(feature = "gate")]
    fn row_sql(&self) -> Option<&dyn crate::impact::RowSql> {
        None
    }

    /// Quotes one identifier so that it stays a name.
    fn quote(&self, identifier: &str) -> String;

    /// The placeholder for a statement's `number`th parameter, from 1.
    fn placeholder(&self, _number: usize) -> String {
        "?".to_owned()
    }

    /// A query for the first `rows` rows of `SELECT {query}`.
    fn first_rows(&self, query: &str, rows: u64) -> String {
        format!("SELECT {query} LIMIT {rows}")
    }

    /// SQL that inserts rows and returns their keys.
    fn insert(&self, insert: &Insert<'_>) -> String {
        let returning =
            if insert.keys.is_empty() { String::new() } else { format!("\nRETURNING {}", insert.keys.join(", ")) };
        insert.with("") + &returning
    }

    /// The tables and hooks behind `analyze`, if it uses the shared machinery. Without them nothing is vetted.
    fn grammar(&self) -> Option<&dyn Grammar> {
        None
    }
}

/// The parts of an INSERT, each quoted already.
#[derive(Debug, Clone, Copy)]
pub struct Insert<'a> {
    /// The table.
    pub table: &'a str,
    /// The columns, with commas. Empty for one row of defaults.
    pub columns: &'a str,
    /// Each row's values, in parentheses.
    pub rows: &'a [String],
    /// The columns to return.
    pub keys: &'a [String],
    /// The column that the server numbers, if the rows leave it out.
    pub numbered: Option<&'a str>,
    /// Whether the table has a trigger that the statement sets off.
    pub has_triggers: bool,
}

impl Insert<'_> {
    /// The standard statement, with `clause` before its values.
    pub fn with(&self, clause: &str) -> String {
        match self.columns {
            "" => format!("INSERT INTO {}{clause} DEFAULT VALUES", self.table),
            columns => format!("INSERT INTO {} ({columns}){clause} VALUES\n  {}", self.table, self.rows.join(",\n  ")),
        }
    }
}
