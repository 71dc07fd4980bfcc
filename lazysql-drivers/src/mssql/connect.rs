//! Reaches the server, follows its redirects, and logs in.

use std::io;
use std::time::Duration;

use lazysql_core::driver::{Access, Address, Target};
use lazysql_core::{Code, Error, Result};
use socket2::{SockRef, TcpKeepalive};
use tiberius::error::Error as Cause;
use tiberius::{AuthMethod, Config, EncryptionLevel};
use tokio::net::TcpStream;

use super::link::Link;
use super::wire::{Socket, Wire};
use super::{browser, errors, handshake, pipes};
use crate::tls::{Mode, Tls};

/// Keeps a long write's silent connection alive through firewalls, and notices a server that has vanished.
const KEEPALIVE: Duration = Duration::from_secs(30);
/// A gateway's redirect, a replica's, and room to spare.
const MAX_LOGINS: usize = 5;
/// A primary replica that takes no connections with read-only intent.
const NO_READ_INTENT: u32 = 979;

/// Opens a connection, and says whether it is encrypted.
pub(super) async fn connect(target: &Target, access: Access) -> Result<(Link, bool)> {
    let mut attempt = Attempt { target, tls: Tls::of(target)?, address: target.address.clone() };
    let login = attempt.login()?;
    let mut read_intent = access == Access::Read && attempt.option("application_intent").is_none();
    attempt.find_instance().await?;
    for _ in 0..MAX_LOGINS {
        let (wire, is_encrypted) = attempt.open().await?;
        match Link::log_in(attempt.config(login.clone(), read_intent), wire).await {
            Ok(link) => return Ok((link, is_encrypted)),
            Err(Cause::Routing { host, port }) => attempt.follow(&host, port)?,
            Err(cause) if read_intent && cause.code() == Some(NO_READ_INTENT) => read_intent = false,
            Err(cause) => return Err(attempt.refused(&cause)),
        }
    }
    Err(attempt.failed("the server keeps redirecting the login").help("check its read-only routing"))
}

/// Succeeds if SQL Server answers at the target's address. It sends no login.
pub(super) async fn greet(target: &Target) -> Result<()> {
    Attempt { target, tls: Tls::of(target)?, address: target.address.clone() }.open().await.map(drop)
}

struct Attempt<'a> {
    target: &'a Target,
    tls: Tls<'a>,
    /// Where to go next: the target's address, or where that has pointed.
    address: Address,
}

impl<'a> Attempt<'a> {
    fn option(&self, name: &str) -> Option<&'a str> {
        self.target.options.get(name).map(String::as_str)
    }

    fn login(&self) -> Result<AuthMethod> {
        let password = self.target.password.as_ref().map(|password| password.expose());
        match (self.option("authentication"), self.target.user.as_deref(), password) {
            (Some("token"), _, Some(token)) => Ok(AuthMethod::aad_token(token.trim())),
            (Some("token"), ..) => Err(self.no_login("there is no access token", "give it as the password")),
            (None, Some(user), _) if !user.contains('\\') => Ok(AuthMethod::sql_server(user, password.unwrap_or(""))),
            #[cfg(windows)]
            (_, Some(user), Some(password)) => Ok(AuthMethod::windows(user, password)),
            #[cfg(windows)]
            (_, Some(_), None) => Err(self.no_login("the Windows account has no password", "give it one")),
            #[cfg(windows)]
            (_, None, _) => Ok(AuthMethod::Integrated),
            #[cfg(not(windows))]
            _ => Err(self.no_login(
                "a Windows login works only on Windows",
                "give the user and password of a SQL login, or an Entra ID token",
            )),
        }
    }

    fn no_login(&self, cause: &str, help: &str) -> Error {
        self.failed(cause).help(help)
    }

    async fn find_instance(&mut self) -> Result<()> {
        let (Address::Tcp { host, port }, Some(name), Some(_)) =
            (&self.address, self.option("instance"), self.option("browser"))
        else {
            return Ok(());
        };
        if self.target.tunnel.is_some() {
            return Err(self.failed("the SQL Browser can't be asked through an SSH tunnel").help("give the port"));
        }
        let port = browser::port_of(host, *port, name).await.map_err(|cause| {
            self.failed(format_args!("the SQL Browser can't find the instance {name}: {cause}"))
                .help(format!(r"give the instance's port, as in {host}\{name},1444, or start the SQL Browser"))
        })?;
        self.address = Address::Tcp { host: host.clone(), port };
        Ok(())
    }

    fn follow(&mut self, server: &str, port: u16) -> Result<()> {
        let host = server.split('\\').next().unwrap_or(server).to_owned();
        let address = Address::Tcp { host, port };
        if self.target.password.is_none() && self.target.address.is_local() && !address.is_local() {
            // Any program can listen here, and the current user's own login must not go where it says.
            return Err(self.failed(format_args!("it redirects to {address}")).help("connect to that address"));
        }
        if self.target.tunnel.is_some() {
            let cause = format!("it redirects to {address}, and the SSH tunnel doesn't lead there");
            return Err(self.failed(cause).help("connect to that address, or use Azure's Proxy connection policy"));
        }
        // The default for this machine must not carry a password to another unencrypted.
        if !address.is_local() && self.option("sslmode").is_none() {
            self.tls.mode = Mode::VerifyFull;
        }
        self.address = address;
        Ok(())
    }

    fn config(&self, login: AuthMethod, read_intent: bool) -> Config {
        let mut config = Config::new();
        if let Address::Tcp { host, port } = &self.address {
            config.host(host);
            config.port(*port);
        }
        self.target.database.iter().for_each(|database| config.database(database));
        config.application_name("lazysql");
        config.authentication(login);
        config.readonly(read_intent);
        config.lossy_utf16_decoding(true);
        // The wire is already encrypted, and the gate has its own deadlines.
        config.encryption(EncryptionLevel::NotSupported);
        config.handshake_timeout(None);
        config.command_timeout(None);
        config
    }

    async fn socket(&self) -> Result<Box<dyn Socket>> {
        let opened = async {
            let socket = match &self.address {
                _ if let Some(entrance) = self.target.entrance => TcpStream::connect(entrance).await?,
                Address::Tcp { host, port } => TcpStream::connect((host.as_str(), *port)).await?,
                Address::Socket(path) | Address::File(path) => return pipes::open(path).await,
            };
            socket.set_nodelay(true)?;
            SockRef::from(&socket).set_tcp_keepalive(&TcpKeepalive::new().with_time(KEEPALIVE))?;
            Ok(Box::new(socket) as Box<dyn Socket>)
        };
        opened.await.map_err(|cause| self.failed(cause).help("check that SQL Server is running there, with TCP/IP on"))
    }

    async fn open(&self) -> Result<(Wire, bool)> {
        let (mode, has_token) = (self.tls.mode, self.option("authentication") == Some("token"));
        let host = match &self.address {
            Address::Tcp { host, .. } => self.option("host_name_in_certificate").unwrap_or(host),
            _ => "localhost",
        };
        let broken = |cause| self.broken(&cause);
        let mut socket = self.socket().await?;
        if self.option("encrypt").is_some() {
            socket = handshake::strict(socket, self.tls.client_config()?, host).await.map_err(broken)?;
            let greeting = handshake::greet(&mut socket, false, has_token).await.map_err(broken)?;
            return Ok((Wire::new(socket, &greeting.packet), true));
        }
        let encrypt = mode >= Mode::Prefer;
        let mut greeting = handshake::greet(&mut socket, encrypt, has_token).await.map_err(broken)?;
        if greeting.encrypts != encrypt {
            if mode >= Mode::Require {
                return Err(self.failed("the server offers no TLS").help(self.tls.help_without_tls()).in_tls());
            } else if mode == Mode::Disable && matches!(self.address, Address::Tcp { .. }) {
                return Err(self.failed("the server insists on TLS").help("remove `sslmode=disable`").in_tls());
            }
            // A server hangs up on a client that it disagrees with.
            socket = self.socket().await?;
            greeting = handshake::greet(&mut socket, !encrypt, has_token).await.map_err(broken)?;
        }
        if greeting.encrypts {
            socket = handshake::upgrade(socket, self.tls.client_config()?, host).await.map_err(broken)?;
        }
        Ok((Wire::new(socket, &greeting.packet), greeting.encrypts))
    }

    fn refused(&self, cause: &Cause) -> Error {
        let mut error = self.failed(errors::words(cause)).help(match cause.code() {
            Some(18456 | 18452) => "check the user and password, and that the server allows this kind of login",
            Some(4060 | 4064 | 911) => "check the database's name, and that the login has a user in it",
            Some(40615 | 40914) => "allow this machine's address in the server's firewall",
            Some(40613 | 40197 | 40501) => "the database is waking up or busy; try again shortly",
            _ => "check the connection and the server's error log",
        });
        error.sql.detail = cause.code().map(errors::numbered);
        error
    }

    fn broken(&self, cause: &io::Error) -> Error {
        let check = "check that it is SQL Server that listens there, and whether it wants `encrypt=strict`";
        match cause.get_ref().and_then(|cause| cause.downcast_ref()) {
            Some(cause) => self.failed(format_args!("TLS failed: {cause}")).help(self.tls.help(cause)).in_tls(),
            None if cause.kind() == io::ErrorKind::UnexpectedEof => self.failed("the other end hung up").help(check),
            None => self.failed(cause).help(check),
        }
    }

    fn failed(&self, cause: impl std::fmt::Display) -> Error {
        let (first, last) = (&self.target.address, &self.address);
        let onward = if first == last { String::new() } else { format!(", which points to {last}") };
        Error::new(Code::ConnectionFailed, format!("can't connect to SQL Server at {first}{onward}: {cause}"))
    }
}
