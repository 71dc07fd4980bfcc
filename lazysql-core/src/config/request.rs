//! A change to the connections that someone other than the user asks for.

use crate::driver::Secret;
use crate::response::Status;

/// A wish to add or remove a connection. Only a human can grant it.
#[derive(Debug, Clone, Default)]
pub struct ConfigRequest {
    /// The connection's name.
    pub name: String,
    /// The URL to add under that name, or `None` to remove it. It is a secret until it is known to hold none.
    pub url: Option<Secret>,
    /// Why it is wanted.
    pub reason: String,
    /// The program that asks.
    pub client: Option<String>,
}

/// How a [`ConfigRequest`] stands.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Receipt {
    /// What the human passes to `lazysql apply`.
    pub id: String,
    /// The change in a few words, without any secret.
    pub summary: String,
    /// Pending, made (`Ok`) or rejected.
    pub status: Status,
    /// Whether it was stored just now, rather than asked about again.
    pub is_new: bool,
}
