//! A resolved database, and the secret that goes with it.

use std::collections::BTreeMap;
use std::fmt;
use std::net::IpAddr;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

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
    /// The login's password.
    #[serde(skip)]
    pub password: Option<Secret>,
}

impl Target {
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
        for (n, (key, value)) in self.options.iter().enumerate() {
            write!(f, "{}{key}={value}", if n == 0 { '?' } else { '&' })?;
        }
        Ok(())
    }
}
