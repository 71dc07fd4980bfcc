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

    /// Quotes one identifier so that it stays a name.
    fn quote(&self, identifier: &str) -> String;

    /// The tables and hooks behind `analyze`, if it uses the shared machinery. Without them nothing is vetted.
    fn grammar(&self) -> Option<&dyn Grammar> {
        None
    }
}
