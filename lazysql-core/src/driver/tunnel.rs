//! The SSH server through which a database is reached.

use std::fmt;
use std::net::Ipv6Addr;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::{Code, Error, Result};

/// `[user@]host[:port]`, where the host may be a `Host` of the user's SSH config. No part can pass for an option.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Tunnel {
    user: Option<String>,
    host: String,
    port: Option<u16>,
}

impl Tunnel {
    /// The login, unless the SSH config decides it.
    pub fn user(&self) -> Option<&str> {
        self.user.as_deref()
    }

    /// A name or an address, without brackets.
    pub fn host(&self) -> &str {
        &self.host
    }

    /// The port, unless the SSH config decides it.
    pub fn port(&self) -> Option<u16> {
        self.port
    }
}

impl FromStr for Tunnel {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let wrong = || {
            Error::new(Code::InvalidConfig, "`ssh` isn't [user@]host[:port]")
                .help("name one host; keys, jump hosts and other options go in ~/.ssh/config")
        };
        let is_word = |word: &str, more: &str| {
            word.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
                && word.chars().all(|c| c.is_ascii_alphanumeric() || more.contains(c))
        };
        let text = text.strip_prefix("ssh://").unwrap_or(text);
        let (user, server) = text.rsplit_once('@').map_or((None, text), |(user, server)| (Some(user), server));
        let (host, port) = match server.rsplit_once(':').filter(|_| !server.ends_with(']')) {
            Some((host, port)) => (host, Some(port.parse().ok().filter(|port| *port != 0).ok_or_else(wrong)?)),
            None => (server, None),
        };
        let address = host.strip_prefix('[').and_then(|host| host.strip_suffix(']')?.parse::<Ipv6Addr>().ok());
        if user.is_some_and(|user| !is_word(user, "_-.@")) || address.is_none() && !is_word(host, "_-.") {
            return Err(wrong());
        }
        Ok(Self { user: user.map(str::to_owned), host: address.map_or(host.to_owned(), |it| it.to_string()), port })
    }
}

impl TryFrom<String> for Tunnel {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Tunnel> for String {
    fn from(tunnel: Tunnel) -> Self {
        tunnel.to_string()
    }
}

impl fmt::Display for Tunnel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.user.iter().try_for_each(|user| write!(f, "{user}@"))?;
        if self.host.contains(':') { write!(f, "[{}]", self.host) } else { f.write_str(&self.host) }?;
        self.port.iter().try_for_each(|port| write!(f, ":{port}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_destination_reads_back_as_it_was_written() {
        for text in ["bastion", "me@corp.com@10.0.0.1:2222", "[::1]", "me@[::1]:22"] {
            assert_eq!(text.parse::<Tunnel>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn nothing_that_ssh_or_a_shell_would_interpret_is_a_destination() {
        for text in ["", "-oProxyCommand=x", "-l@h", "me@-h", "a b", "h;x", "$(x)", "`x`@h", "%h", "me:pw@h", "h:0"] {
            assert!(text.parse::<Tunnel>().is_err(), "{text}");
        }
    }
}
