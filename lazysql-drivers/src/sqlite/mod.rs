//! SQLite, compiled in. Each session owns a thread, so that no call blocks the runtime.

mod authorizer;
mod catalog;
mod connect;
mod definitions;
mod errors;
mod functions;
mod objects;
mod quotes;
mod session;
mod statement;
mod url;
mod values;
mod worker;
mod write;

use async_trait::async_trait;
use lazysql_core::Result;
use lazysql_core::dialect::{self, Dialect};
use lazysql_core::driver::{Access, Driver, DriverInfo, Form, ReadGuard, Session, Target};

const INFO: DriverInfo = DriverInfo {
    name: "sqlite",
    label: "SQLite",
    schemes: &["sqlite", "sqlite3", "file"],
    read_guard: ReadGuard::Engine,
};

/// The driver for SQLite files.
#[derive(Debug, Clone, Copy, Default)]
pub struct Sqlite;

#[async_trait]
impl Driver for Sqlite {
    fn info(&self) -> &DriverInfo {
        &INFO
    }

    fn dialect(&self) -> &dyn Dialect {
        &dialect::Sqlite
    }

    fn recognizes(&self, text: &str) -> bool {
        url::is_path(text)
    }

    fn is_file_name(&self, name: &str) -> bool {
        url::has_extension(name)
    }

    fn form(&self) -> Form {
        Form::file("~/data/shop.db").option(url::FOREIGN_KEYS, "Foreign keys", "on", &["off"])
    }

    fn parse(&self, text: &str) -> Result<Target> {
        url::parse(text)
    }

    fn parse_in(&self, text: &str, folder: &std::path::Path) -> Result<Target> {
        url::parse_in(text, folder)
    }

    async fn connect(&self, target: &Target, access: Access) -> Result<Box<dyn Session>> {
        Ok(Box::new(session::SqliteSession::open(connect::Source::new(target, access)?).await?))
    }
}
