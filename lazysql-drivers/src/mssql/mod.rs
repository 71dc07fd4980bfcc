//! SQL Server and Azure SQL, on tiberius.
//!
//! tiberius logs in, encodes requests and decodes rows. It gets its packets through a [`wire::Wire`], which adds what
//! it lacks: the TLS modes that every driver shares, counts, and a cancellation that leaves the connection usable.

mod browser;
mod catalog;
mod connect;
mod discover;
mod errors;
mod handshake;
mod keywords;
mod link;
mod messages;
mod params;
mod pipes;
mod plan;
mod read;
mod results;
mod session;
mod settings;
mod url;
mod values;
mod wire;
mod write;

use async_trait::async_trait;
use lazysql_core::Result;
use lazysql_core::classify::Grammar;
use lazysql_core::classify::lex::Lexed;
use lazysql_core::dialect::{self, Dialect};
use lazysql_core::driver::{Access, Driver, DriverInfo, Form, Instance, Probes, ReadGuard, Session, Target};

const INFO: DriverInfo = DriverInfo {
    name: "mssql",
    label: "SQL Server",
    schemes: &["mssql", "sqlserver"],
    read_guard: ReadGuard::Rollback,
};

/// The driver for SQL Server and Azure SQL.
#[derive(Debug, Clone, Copy, Default)]
pub struct MsSql;

#[async_trait]
impl Driver for MsSql {
    fn info(&self) -> &DriverInfo {
        &INFO
    }

    fn dialect(&self) -> &dyn Dialect {
        &dialect::MsSql
    }

    fn recognizes(&self, text: &str) -> bool {
        keywords::is_connection_string(text)
    }

    fn form(&self) -> Form {
        let form = Form::server(url::DEFAULT_PORT).option("instance", "Instance", "the default one", &[]);
        crate::tls::with_fields(form.option("authentication", "Login", "SQL Server login", &["windows", "token"]))
    }

    fn parse(&self, text: &str) -> Result<Target> {
        url::parse(text)
    }

    fn set(&self, target: &mut Target, name: &str, value: &str) -> Result<()> {
        settings::set(target, name, value)
    }

    async fn discover(&self, probes: &Probes) -> Vec<Instance> {
        discover::instances(probes).await
    }

    async fn connect(&self, target: &Target, access: Access) -> Result<Box<dyn Session>> {
        Ok(Box::new(session::MsSqlSession::open(target, access).await?))
    }
}

fn lex(sql: &str) -> Lexed<'_> {
    Lexed::new(dialect::MsSql.lexicon(), sql)
}
