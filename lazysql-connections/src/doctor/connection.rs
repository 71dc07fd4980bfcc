//! Tests one connection, step by step.

use std::fmt::Display;
use std::pin::pin;
use std::time::Duration;

use lazysql_core::config::{Connection, Resolver};
use lazysql_core::driver::{Access, Address, Login, Session, Target};
use lazysql_core::{Code, Error, Result};
use serde::Serialize;
use tokio::net::{TcpStream, lookup_host};
use tokio::time::{Instant, timeout_at};

use crate::Connections;

/// One part of the way to a database.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stage {
    /// Reading the connection from the config, with its variables.
    Config,
    /// Fetching the password.
    Secret,
    /// Opening the SSH tunnel.
    Tunnel,
    /// Looking the host's name up.
    Name,
    /// Reaching the port or the socket.
    Port,
    /// Agreeing on encryption.
    Tls,
    /// Logging in, with the connection's role and settings.
    Login,
    /// Opening a database file.
    File,
}

/// How one stage went.
#[derive(Debug, Clone, Serialize)]
pub struct Step {
    /// Which.
    #[serde(rename = "step")]
    pub stage: Stage,
    /// Whether it passed.
    pub ok: bool,
    /// What was found, or the cause of the failure.
    pub detail: String,
}

/// The outcome of a connection test. It holds no password.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ConnectionReport {
    /// The connection's name.
    pub name: String,
    /// Where it leads.
    pub target: String,
    /// The steps that applied, up to the one that failed.
    pub steps: Vec<Step>,
    /// Why it failed, and the next step.
    pub error: Option<Error>,
    /// The product and its version.
    pub version: Option<String>,
    /// Whether the login can do anything on the server.
    pub superuser: bool,
    /// What the server says of the login.
    pub login: Option<Login>,
    /// What is more open than it needs to be.
    pub warnings: Vec<String>,
}

type Failure = (Stage, Error);

impl ConnectionReport {
    pub(super) fn of(connection: &Connection) -> Self {
        Self { name: connection.name.clone(), target: connection.target.to_string(), ..Self::default() }
    }

    fn pass(&mut self, stage: Stage, detail: impl Display) {
        self.steps.push(Step { stage, ok: true, detail: detail.to_string() });
    }

    async fn describe(&mut self, target: &Target, mut session: Box<dyn Session>, patience: Duration) {
        let server = session.server().clone();
        let login = tokio::time::timeout(patience, session.login()).await;
        let login = login.map_err(|_| "no answer in time".to_owned()).and_then(|it| it.map_err(|cause| cause.message));
        let mut login = login.unwrap_or_else(|cause| {
            self.warnings.push(format!("The login's privileges couldn't be checked: {cause}."));
            Login::default()
        });
        login.user = login.user.or_else(|| target.user.clone());
        let user = login.user.as_deref().unwrap_or_default();

        if let Some(is_encrypted) = login.encrypted {
            self.pass(Stage::Tls, if is_encrypted { "encrypted" } else { "not used" });
        }
        match (&target.address, &login.role) {
            (Address::File(_), _) => self.pass(Stage::File, &server.version),
            (_, Some(role)) => self.pass(Stage::Login, format_args!("{user} as {role}, on {}", server.version)),
            (_, None) => self.pass(Stage::Login, format_args!("{user}, on {}", server.version)),
        }
        if server.superuser {
            self.warnings.push(format!("`{user}` is a superuser, so the server itself stops nothing."));
        }
        if let Some(privilege) = &login.file_privilege {
            self.warnings.push(format!("`{user}` can reach the server's files, through {privilege}."));
        }
        if login.encrypted == Some(false) && !target.address.is_local() {
            self.warnings.push(format!("Queries and rows travel to {} unencrypted.", target.address));
        }
        (self.version, self.superuser, self.login) = (Some(server.version), server.superuser, Some(login));
    }
}

impl Connections {
    /// Logs in, and runs nothing but the driver's own questions about the login.
    ///
    /// Once the password and the tunnel are there, a failure is known within the connect timeout.
    pub async fn test(&self, connection: &Connection) -> ConnectionReport {
        let mut report = ConnectionReport::of(connection);
        match self.log_in(connection, &mut report).await {
            Ok(session) => report.describe(&connection.target, session, connection.limits.connect_timeout()).await,
            Err((stage, error)) => {
                report.steps.push(Step { stage, ok: false, detail: error.message.clone() });
                report.error = Some(error);
            }
        }
        report
    }

    async fn log_in(
        &self,
        connection: &Connection,
        report: &mut ConnectionReport,
    ) -> Result<Box<dyn Session>, Failure> {
        let target = self.prepare(connection, report).await?;
        let (address, timeout) = (&target.address, connection.limits.connect_timeout());
        let (halfway, deadline) = (Instant::now() + timeout / 2, Instant::now() + timeout);
        let is_direct = target.entrance.is_none();
        if let (Address::Tcp { host, port }, true) = (address, is_direct) {
            let found = in_time(deadline, lookup_host((host.as_str(), *port))).await;
            let help = "check the host's spelling, and any VPN that it needs";
            let found = found.map_err(|cause| (Stage::Name, unreachable(address, &cause).help(help)))?;
            report.pass(Stage::Name, found.map(|found| found.ip().to_string()).collect::<Vec<_>>().join(", "));
        }

        let connecting = async {
            let session = timeout_at(deadline, self.registry().driver(&target)?.connect(&target, Access::Read)).await;
            session.unwrap_or_else(|_| Err(address.no_login_within(timeout)))
        };
        // Servers hold a connection that never logs in against its client, so the port is tried alone only in doubt.
        let mut probe = pin!(async {
            tokio::time::sleep_until(halfway).await;
            is_open(address, deadline).await
        });
        let (mut connecting, mut port) = (pin!(connecting), None);
        let session = loop {
            tokio::select! {
                session = &mut connecting => break session,
                found = &mut probe, if is_direct && port.is_none() => port = Some(found),
            }
        };
        let is_in_doubt = session.as_ref().is_err_and(|error| !error.is_tls && error.sql.sqlstate.is_none());
        if is_direct && !matches!(address, Address::File(_)) {
            match port {
                _ if !is_in_doubt => Ok(()),
                Some(found) => found,
                None => is_open(address, deadline).await,
            }
            .map_err(|error| (Stage::Port, error))?;
            report.pass(Stage::Port, address);
        }
        session.map_err(|error| match (self.explain(&target, error), address) {
            (error, Address::File(_)) => (Stage::File, error),
            (error, _) if error.is_tls => (Stage::Tls, error),
            (error, _) => (Stage::Login, error),
        })
    }

    /// Fetches the password and then opens the tunnel, so that a failure is known to be of one or the other.
    async fn prepare(&self, connection: &Connection, report: &mut ConnectionReport) -> Result<Target, Failure> {
        if let Some(problem) = &connection.problem {
            // Its target is unreliable.
            report.target.clone_from(&report.name);
            return Err((Stage::Config, problem.clone()));
        }
        let mut connection = connection.clone();
        let tunnel = connection.target.tunnel.take();
        connection.target = self.reach(&connection).await.map_err(|error| (Stage::Secret, error))?;
        if connection.target.password.is_some() {
            report.pass(Stage::Secret, "found");
        }
        let Some(tunnel) = tunnel else { return Ok(connection.target) };
        connection.target.tunnel = Some(tunnel.clone());
        let target = self.reach(&connection).await.map_err(|error| (Stage::Tunnel, error))?;
        report.pass(Stage::Tunnel, tunnel);
        Ok(target)
    }
}

async fn is_open(address: &Address, deadline: Instant) -> Result<()> {
    let opened = match address {
        Address::Tcp { host, port } => in_time(deadline, TcpStream::connect((host.as_str(), *port))).await.map(drop),
        #[cfg(unix)]
        Address::Socket(path) => in_time(deadline, tokio::net::UnixStream::connect(path)).await.map(drop),
        _ => Ok(()),
    };
    let help = "check that the server is running and listens there, and any firewall on the way";
    opened.map_err(|cause| unreachable(address, &cause).help(help))
}

async fn in_time<T>(deadline: Instant, work: impl Future<Output = std::io::Result<T>>) -> Result<T, String> {
    let done = timeout_at(deadline, work).await.map_err(|_| "no answer within the connect timeout")?;
    done.map_err(|cause| cause.to_string())
}

fn unreachable(address: &Address, cause: &str) -> Error {
    Error::new(Code::ConnectionFailed, format!("can't connect to {address}: {cause}"))
}
