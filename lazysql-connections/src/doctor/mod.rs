//! Finds out why something doesn't work: [`Connections::test`] for one connection, [`Connections::doctor`] for all.

mod connection;
mod permissions;

use std::path::PathBuf;

pub use connection::{ConnectionReport, Stage, Step};
use futures_util::{StreamExt, stream};
use lazysql_core::Error;
use lazysql_core::config::{Connection, Resolver};
use lazysql_core::config_edit::{Host, Registrar, Registration, State};
use lazysql_core::retention::{Retention, Usage};
pub use permissions::Permissions;
use serde::Serialize;

use crate::Connections;

/// How many connections are tested at a time.
const AT_ONCE: usize = 32;

/// Everything that the doctor checked.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Report {
    /// lazysql's own version.
    pub version: &'static str,
    /// The files that connections come from.
    pub config: Vec<PathBuf>,
    /// Why they can't be used. No connection is tested then.
    pub config_error: Option<Error>,
    /// What is too open, or too closed, in the data folder.
    pub permissions: Permissions,
    /// The sizes of the log and the reviews.
    pub usage: Usage,
    /// For how long they are kept, if the config can be read.
    pub retention: Option<Retention>,
    /// Each enabled connection.
    pub connections: Vec<ConnectionReport>,
    /// The names of the others.
    pub disabled: Vec<String>,
    /// The ways around hardened mode. The command fills this in, if a connection is hardened.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hardened_warnings: Option<Vec<String>>,
    /// Each AI tool that has an entry, or is installed.
    pub registrations: Vec<Registration>,
}

impl Report {
    /// Whether nothing failed. Warnings, and a tool without an entry, are no failures.
    pub fn is_healthy(&self) -> bool {
        self.config_error.is_none()
            && self.permissions.unwritable.is_empty()
            && self.connections.iter().all(|connection| connection.error.is_none())
            && self.registrations.iter().all(|it| it.problem.is_none() || it.state == State::Disabled)
    }
}

impl Connections {
    /// Checks the config, its permissions, every connection, and the registrations on `host`. It changes nothing.
    pub async fn doctor(&self, host: Host) -> Report {
        let data_dir = self.path().parent().unwrap_or(self.path());
        let mut report = Report {
            version: env!("CARGO_PKG_VERSION"),
            config: self.paths(),
            permissions: Permissions::of(data_dir),
            usage: Usage::of(data_dir),
            retention: Retention::of(data_dir).ok(),
            ..Report::default()
        };
        match self.config().and_then(|config| config.listed(self.registry())) {
            Ok(listed) => {
                let (enabled, disabled): (Vec<_>, _) = listed.into_iter().partition(|connection| connection.enabled);
                report.connections = self.test_all(enabled).await;
                report.disabled = disabled.into_iter().map(|connection| connection.name).collect();
            }
            Err(error) => report.config_error = Some(error),
        }
        let registrar = Registrar::new(host, data_dir);
        for (index, scope) in registrar.scopes().iter().enumerate() {
            let is_of_note = |it: &Registration| it.state != State::NotRegistered || it.found && index == 0;
            report.registrations.extend(registrar.survey(scope).into_iter().flatten().filter(is_of_note));
        }
        report
    }

    /// Tests several connections at a time, and keeps their order.
    pub async fn test_all(&self, connections: Vec<Connection>) -> Vec<ConnectionReport> {
        let tests = connections.into_iter().map(|connection| async move { self.test(&connection).await });
        stream::iter(tests.collect::<Vec<_>>()).buffered(AT_ONCE).collect().await
    }
}
