//! A resolved database, and the secret that goes with it.

use std::collections::BTreeMap;
use std::fmt;
use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};

use super::Tunnel;
use crate::error::{Code, Error};

/// What a part of a URL can't hold as it is.
pub(super) const PART: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// What a path or an option's value can't.
const VALUE: &AsciiSet = &PART.remove(b'/').remove(b':').remove(b',');

/// A password. It can't be serialised or printed.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Secret(String);

impl Secret {
    /// Wraps a password.
    pub fn new(password: impl Into<String>) -> Self {
        Self(password.into())
    }

    /// The password itself, for the login and nothing else.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(…)")
    }
}

/// Where a database is.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Address {
    /// A server on the network.
    Tcp {
        /// A name or an address, without brackets.
        host: String,
        /// The port, with the engine's default filled in.
        port: u16,
    },
    /// The absolute path of a server's Unix socket.
    Socket(PathBuf),
    /// The absolute path of a database file, with links resolved.
    File(PathBuf),
}

impl Address {
    /// The failure of a login that took too long.
    pub fn no_login_within(&self, timeout: std::time::Duration) -> Error {
        let cause = format!("can't connect to {self}: no login within {} ms", timeout.as_millis());
        Error::new(Code::ConnectionFailed, cause).help("check the host, the port and the kind of server")
    }

    /// Whether traffic to it stays on this machine.
    pub fn is_local(&self) -> bool {
        let Self::Tcp { host, .. } = self else { return true };
        let address = host.parse::<IpAddr>().map(|address| address.to_canonical());
        host.trim_end_matches('.').eq_ignore_ascii_case("localhost")
            || address.is_ok_and(|address| address.is_loopback() || address.is_unspecified())
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tcp { host, port } if host.contains(':') => write!(f, "[{host}]:{port}"),
            Self::Tcp { host, port } => write!(f, "{host}:{port}"),
            Self::Socket(path) | Self::File(path) => write!(f, "{}", path.display()),
        }
    }
}

/// Everything needed to reach one database. Its serialised and displayed forms leave the password out.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Target {
    /// The [`DriverInfo::name`](super::DriverInfo::name) of its driver.
    pub driver: String,
    /// Where it is.
    pub address: Address,
    /// The login.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    /// The database on that server.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub database: Option<String>,
    /// The driver's own options, such as `sslmode`. They are stored and shown, so none may be a secret.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub options: BTreeMap<String, String>,
    /// What every session starts with, such as `role`. Add one with [`Driver::set`](super::Driver::set).
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub settings: BTreeMap<String, String>,
    /// The login's password.
    #[serde(skip)]
    pub password: Option<Secret>,
    /// The SSH server from which the address is reached.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tunnel: Option<Tunnel>,
    /// The near end of the open tunnel. A driver connects and cancels there, and checks TLS against the address.
    #[serde(skip)]
    pub entrance: Option<SocketAddr>,
}

impl Target {
    /// What stands before a setting's name where it is an option of a URL.
    pub const SETTING_PREFIX: &str = "set.";

    /// A target with no login, database or options.
    pub fn new(driver: impl Into<String>, address: Address) -> Self {
        let (user, database, options, settings, password, tunnel, entrance) = Default::default();
        Self { driver: driver.into(), address, user, database, options, settings, password, tunnel, entrance }
    }

    /// The usual form of URL, escaped and without the password.
    pub(super) fn url(&self) -> String {
        let part = |text: &str| utf8_percent_encode(text, PART).to_string();
        let value = |text: &str| utf8_percent_encode(text, VALUE).to_string();
        let place = match &self.address {
            Address::Tcp { host, port } if !host.contains(':') => format!("{}:{port}", part(host)),
            Address::Tcp { .. } => self.address.to_string(),
            Address::Socket(path) => part(&path.to_string_lossy()),
            Address::File(path) => format!("/{}", value(path.to_string_lossy().trim_start_matches('/'))),
        };
        let user = self.user.as_deref().map(|user| format!("{}@", part(user))).unwrap_or_default();
        let database = self.database.as_deref().map(|name| format!("/{}", part(name))).unwrap_or_default();
        format!("{}://{user}{place}{database}{}", self.driver, self.query(value))
    }

    fn query(&self, escape: impl Fn(&str) -> String) -> String {
        let settings = self.settings.iter().map(|pair| (Self::SETTING_PREFIX, pair));
        let pairs = self.options.iter().map(|pair| ("", pair)).chain(settings).enumerate();
        let pair = |(n, (prefix, (name, value))): (usize, (&str, (&String, &String)))| {
            format!("{}{prefix}{}={}", if n == 0 { '?' } else { '&' }, escape(name), escape(value))
        };
        pairs.map(pair).collect()
    }

    /// The server and user that a password belongs to.
    pub fn login(&self) -> String {
        let (user, tunnel) = (self.user.clone(), self.tunnel.clone());
        Self { user, tunnel, ..Self::new(&self.driver, self.address.clone()) }.to_string()
    }

    /// The same target, without its secret.
    #[must_use]
    pub fn without_secret(&self) -> Self {
        Self { password: None, ..self.clone() }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://", self.driver)?;
        if let Some(user) = &self.user {
            write!(f, "{user}@")?;
        }
        write!(f, "{}", self.address)?;
        if let Some(database) = &self.database {
            write!(f, "/{database}")?;
        }
        // A value must not pass for a further option.
        f.write_str(&self.query(|text| text.replace('&', "%26")))?;
        self.tunnel.iter().try_for_each(|tunnel| write!(f, " via ssh {tunnel}"))
    }
}
