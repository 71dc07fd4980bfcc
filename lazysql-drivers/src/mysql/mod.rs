//! MySQL and MariaDB, on mysql_async.
//!
//! That crate always lets one text hold several statements. So users' SQL reaches the server only to be prepared, which
//! refuses a second statement.

mod batch;
mod catalog;
mod connect;
mod definitions;
mod dsn;
mod errors;
mod foreign;
mod link;
mod login;
mod objects;
mod pins;
mod remains;
mod results;
mod session;
mod settings;
mod url;
mod values;
mod write;

use async_trait::async_trait;
use lazysql_core::Result;
use lazysql_core::dialect::{self, Dialect};
use lazysql_core::driver::{Access, Driver, DriverInfo, Form, Instance, Probes, ReadGuard, Session, Target};

const INFO: DriverInfo = DriverInfo {
    name: "mysql",
    label: "MySQL/MariaDB",
    schemes: &["mysql", "mariadb", "mysql2", "trilogy"],
    read_guard: ReadGuard::Engine,
};

/// The driver for MySQL and MariaDB servers.
#[derive(Debug, Clone, Copy, Default)]
pub struct MySql;

#[async_trait]
impl Driver for MySql {
    fn info(&self) -> &DriverInfo {
        &INFO
    }

    fn dialect(&self) -> &dyn Dialect {
        &dialect::MySql
    }

    fn recognizes(&self, text: &str) -> bool {
        dsn::recognizes(text)
    }

    fn form(&self) -> Form {
        crate::tls::with_fields(Form::server(3306))
    }

    fn parse(&self, text: &str) -> Result<Target> {
        url::parse(text)
    }

    fn set(&self, target: &mut Target, name: &str, value: &str) -> Result<()> {
        settings::set(target, name, value)
    }

    async fn discover(&self, probes: &Probes) -> Vec<Instance> {
        // The server speaks first: its first packet has the protocol's version, or an error.
        let is_own = |start: [u8; 5]| matches!(start, [_, _, 0, 0, 10 | 0xFF]);
        crate::probe::listening(probes, INFO.name, 3306, &[], is_own).await.into_iter().collect()
    }

    async fn connect(&self, target: &Target, access: Access) -> Result<Box<dyn Session>> {
        let mut conn = connect::connect(target).await?;
        let variables = settings::start(&mut conn, target).await?;
        let server = pins::pin(&mut conn, access).await.map_err(|cause| errors::connecting(target, &cause))?;
        Ok(Box::new(session::MySqlSession { link: link::Link::new(conn, server), variables, pinned: None }))
    }
}
