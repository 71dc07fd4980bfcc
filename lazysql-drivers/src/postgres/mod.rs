//! The PostgreSQL driver.
//!
//! tokio-postgres logs in. Its client can only ask for binary results when a statement has parameters, and many types
//! have no binary form, so statements then go over the same socket as postgres-protocol's messages.

mod cap;
mod catalog;
mod connect;
mod definitions;
mod failure;
mod foreign;
mod keywords;
mod login;
mod objects;
mod passfile;
mod pins;
mod pooled;
mod read;
mod request;
mod service;
mod session;
mod settings;
mod transport;
mod url;
mod values;
mod wire;
mod write;

use async_trait::async_trait;
use lazysql_core::Result;
use lazysql_core::dialect::{self, Dialect};
use lazysql_core::driver::{Access, Driver, DriverInfo, Form, Instance, Probes, ReadGuard, Session, Target};

/// The driver for `postgres://` and `postgresql://` URLs.
#[derive(Debug, Clone, Copy, Default)]
pub struct Postgres;

const INFO: DriverInfo = DriverInfo {
    name: "postgres",
    label: "PostgreSQL",
    schemes: &["postgres", "postgresql", "postgis"],
    read_guard: ReadGuard::Engine,
};

#[async_trait]
impl Driver for Postgres {
    fn info(&self) -> &DriverInfo {
        &INFO
    }

    fn dialect(&self) -> &dyn Dialect {
        &dialect::Postgres
    }

    fn recognizes(&self, text: &str) -> bool {
        keywords::recognizes(text) || url::psql_argument(text).is_some()
    }

    fn form(&self) -> Form {
        crate::tls::with_fields(Form::server(5432))
    }

    fn parse(&self, text: &str) -> Result<Target> {
        url::parse(text)
    }

    fn set(&self, target: &mut Target, name: &str, value: &str) -> Result<()> {
        settings::set(target, name, value)
    }

    async fn discover(&self, probes: &Probes) -> Vec<Instance> {
        const ASK_FOR_TLS: [u8; 8] = [0, 0, 0, 8, 4, 210, 22, 47];
        let is_own = |[answer]: [u8; 1]| matches!(answer, b'S' | b'N');
        crate::probe::listening(probes, INFO.name, 5432, &ASK_FOR_TLS, is_own).await.into_iter().collect()
    }

    async fn connect(&self, target: &Target, access: Access) -> Result<Box<dyn Session>> {
        Ok(Box::new(session::PostgresSession::new(connect::connect(target, access).await?)))
    }
}
