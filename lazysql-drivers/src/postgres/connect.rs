//! Reaches the server and logs in.

use std::error::Error as _;
use std::io;

use lazysql_core::driver::{Access, Address, ServerInfo, Target};
use lazysql_core::{Code, Error, Result};
use tokio_postgres::Config;
use tokio_postgres::config::{SslMode, SslNegotiation};
use tokio_postgres::error::SqlState;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::passfile;
use super::pins::Pins;
use super::request::Request;
use super::transport::{self, Canceller, Encryption, Route, Settled, Socket};
use super::wire::Wire;
use crate::tls::{Mode, Tls};

/// A connection that has logged in.
pub(super) struct Connected {
    pub wire: Wire,
    pub canceller: Canceller,
    pub server: ServerInfo,
    pub pins: Pins,
    pub is_encrypted: bool,
}

pub(super) async fn connect(target: &Target, access: Access) -> Result<Connected> {
    let mut config = super::url::login(target)?;
    config.ssl_mode(SslMode::Require).ssl_negotiation(SslNegotiation::Direct);
    let mut password_help = "check the connection's user and password".to_owned();
    if target.password.is_none() {
        match passfile::look_up(target) {
            Ok((password, file)) => {
                config.password(password.expose());
                let flaw = if password.expose().ends_with([' ', '\t']) { ", which ends in a space" } else { "" };
                password_help = format!("check the password in {file}{flaw}");
            }
            Err(help) => password_help = help,
        }
    }
    let attempt = Attempt { target, access, config: &config, tls: Tls::of(target)?, password_help: &password_help };
    let Some(limit) = config.get_connect_timeout() else { return attempt.run().await };
    tokio::time::timeout(*limit, attempt.run()).await.unwrap_or_else(|_| {
        Err(attempt.failed("no answer within `connect_timeout`").help("check the host, the port and any firewall"))
    })
}

struct Attempt<'a> {
    target: &'a Target,
    access: Access,
    config: &'a Config,
    tls: Tls<'a>,
    /// The next step if the password is missing or wrong.
    password_help: &'a str,
}

impl Attempt<'_> {
    async fn run(&self) -> Result<Connected> {
        let (socket, route) = self.open(self.tls.mode >= Mode::Prefer).await?;
        let was_encrypted = matches!(route, Route::Tcp(_, Some(_)));
        let refusal = match self.log_in(socket, route).await {
            Ok(connected) => return Ok(connected),
            Err(refusal) => refusal,
        };
        // pg_hba.conf may admit only the other kind of connection. PgBouncer says so as a protocol violation.
        let by_rule = [SqlState::INVALID_AUTHORIZATION_SPECIFICATION, SqlState::PROTOCOL_VIOLATION]
            .iter()
            .any(|state| refusal.sql.sqlstate.as_deref() == Some(state.code()));
        if by_rule && (self.tls.mode == Mode::Allow || self.tls.mode == Mode::Prefer && was_encrypted) {
            let (socket, route) = self.open(!was_encrypted).await?;
            if matches!(route, Route::Tcp(_, Some(_))) != was_encrypted {
                return self.log_in(socket, route).await;
            }
        }
        Err(refusal)
    }

    async fn open(&self, encrypt: bool) -> Result<(Box<dyn Socket>, Route)> {
        let unreachable =
            |cause: io::Error| self.failed(cause).help("check that PostgreSQL is running at that address");
        let (host, port) = match &self.target.address {
            Address::Tcp { host, port } => (host, *port),
            Address::Socket(path) | Address::File(path) => {
                let route = Route::Unix(path.clone());
                return Ok((route.open().await.map_err(unreachable)?, route));
            }
        };
        let mut socket = match self.target.entrance {
            Some(entrance) => transport::tcp(entrance).await,
            None => transport::tcp((host.as_str(), port)).await,
        }
        .map_err(unreachable)?;
        let peer = socket.peer_addr().map_err(unreachable)?;
        if encrypt && transport::offers_tls(&mut socket).await.map_err(unreachable)? {
            let encryption =
                Encryption { connector: MakeRustlsConnect::new(self.tls.client_config()?), host: host.clone() };
            let socket = encryption.start(socket).await.map_err(|cause| self.broken(&cause))?;
            return Ok((socket, Route::Tcp(peer, Some(encryption))));
        }
        if self.tls.mode >= Mode::Require {
            return Err(self.failed("the server offers no TLS").help(self.tls.help_without_tls()).in_tls());
        }
        Ok((Box::new(socket), Route::Tcp(peer, None)))
    }

    async fn log_in(&self, mut socket: Box<dyn Socket>, route: Route) -> Result<Connected> {
        let (client, connection) =
            self.config.connect_raw(&mut *socket, Settled).await.map_err(|cause| self.refused(&cause))?;
        let version = connection.parameter("server_version").and_then(|version| version.split(' ').next());
        let server = ServerInfo {
            version: format!("PostgreSQL {}", version.unwrap_or("of an unknown version")),
            superuser: connection.parameter("is_superuser") == Some("on"),
        };
        let lexing = super::wire::LEXING.map(|(name, pinned)| connection.parameter(name) == Some(pinned));
        drop(connection);
        let is_encrypted = matches!(route, Route::Tcp(_, Some(_)));
        let canceller = Canceller::new(route, client.cancel_token()).await.map_err(|cause| self.refused(&cause))?;
        let mut wire = Wire::new(socket, lexing);
        let pins = self.prepare(&mut wire, canceller.process()).await.map_err(|cause| Error {
            help: cause.help.or_else(|| Some("check the server's log, and any pooler's".to_owned())),
            sql: cause.sql,
            ..self.failed(cause.message)
        })?;
        Ok(Connected { wire, canceller, server, pins, is_encrypted })
    }

    async fn prepare(&self, wire: &mut Wire, process: i32) -> Result<Pins> {
        if let Some(condition) = super::url::wanted_kind(self.target)? {
            let is_met = Request::new().commands([format!("SELECT WHERE {condition}")])?;
            if wire.rows(is_met).await?.is_empty() {
                return Err(Error::new(
                    Code::ConnectionFailed,
                    "it isn't the kind that `target_session_attrs` asks for",
                )
                .help("name the right server, or remove that option"));
            }
        }
        Pins::set(wire, process, self.access, self.target).await
    }

    fn refused(&self, cause: &tokio_postgres::Error) -> Error {
        let Some(refusal) = cause.as_db_error() else {
            return match cause.source() {
                Some(source) if let Some(cause) = source.downcast_ref() => self.broken(cause),
                Some(source) if source.to_string() == "password missing" => {
                    self.failed("the server wants a password").help(self.password_help)
                }
                Some(source) => self.failed(source).help("check the login's method in the server's pg_hba.conf"),
                None => self.failed(cause).help("check that it is PostgreSQL that listens at that address"),
            };
        };
        let mut error = self.failed(refusal.message()).help(match *refusal.code() {
            SqlState::INVALID_PASSWORD => self.password_help,
            SqlState::INVALID_CATALOG_NAME => "check the database's name in the URL",
            SqlState::INVALID_AUTHORIZATION_SPECIFICATION => {
                "check the URL's user, `sslmode` and `sslcert` against the server's pg_hba.conf"
            }
            SqlState::CANNOT_CONNECT_NOW | SqlState::TOO_MANY_CONNECTIONS => "try again shortly",
            _ => "check the URL and the server's log",
        });
        error.sql.sqlstate = Some(refusal.code().code().to_owned());
        error.sql.detail = refusal.detail().map(str::to_owned);
        error.sql.hint = refusal.hint().map(str::to_owned);
        error
    }

    fn broken(&self, cause: &io::Error) -> Error {
        match cause.get_ref().and_then(|cause| cause.downcast_ref()) {
            Some(cause) => self.failed(format_args!("TLS failed: {cause}")).help(self.tls.help(cause)).in_tls(),
            None => self.failed(cause).help("check that it is PostgreSQL that listens at that address"),
        }
    }

    fn failed(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(Code::ConnectionFailed, format!("can't connect to PostgreSQL at {}: {cause}", self.target.address))
    }
}
