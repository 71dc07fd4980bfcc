//! What a registered server may do.

use serde::{Deserialize, Serialize};

use crate::error::{Code, Error, Result};
use crate::text;

/// A server's connections, and whether it may write. The default is every connection, with writes by review.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Access {
    /// The only connections that it may use, or `None` for all.
    pub connections: Option<Vec<String>>,
    /// Whether it refuses every write.
    pub read_only: bool,
}

impl Access {
    /// Access to the `chosen` connections, each of which must be `known`. Choosing none is refused.
    pub fn new(chosen: Option<&[String]>, read_only: bool, known: &[&str]) -> Result<Self> {
        let Some(chosen) = chosen else { return Ok(Self { connections: None, read_only }) };
        let mut names: Vec<String> = Vec::new();
        for name in chosen.iter().map(|name| name.trim()).filter(|name| !name.is_empty()) {
            if !known.contains(&name) {
                return Err(unknown_connection(name, known));
            }
            if !names.iter().any(|seen| seen == name) {
                names.push(name.to_owned());
            }
        }
        if names.is_empty() { Err(no_connections()) } else { Ok(Self { connections: Some(names), read_only }) }
    }

    /// Whether this allows anything that `other` doesn't.
    pub fn exceeds(&self, other: &Self) -> bool {
        let is_within =
            |limit: &Vec<_>| self.connections.as_ref().is_some_and(|own| own.iter().all(|name| limit.contains(name)));
        other.read_only && !self.read_only || !other.connections.as_ref().is_none_or(is_within)
    }
}

impl std::fmt::Display for Access {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let connections = self.connections.as_ref().map_or_else(|| "all connections".into(), |names| names.join(", "));
        write!(formatter, "{connections}; {}", if self.read_only { "read-only" } else { "writes by review" })
    }
}

pub(super) fn no_connections() -> Error {
    Error::new(Code::InvalidArgument, "the list of connections is empty")
        .help("name at least one, or allow them all (leave out --connections)")
}

fn unknown_connection(name: &str, known: &[&str]) -> Error {
    // A URL given by mistake may hold a password.
    let cause = match name.contains([':', '@', '=']) {
        true => "--connections takes the names of configured connections".to_owned(),
        false => format!("there is no connection `{}`", text::excerpt(name, 128)),
    };
    Error::new(Code::UnknownConnection, cause).help(match text::nearest(name, known.iter().copied(), 3) {
        _ if known.is_empty() => "add it first, with `lazysql connection add NAME URL`".to_owned(),
        nearest if nearest.is_empty() => format!("use one of {}", text::excerpt(&known.join(", "), 300)),
        nearest => format!("did you mean {}?", nearest.join(" or ")),
    })
}
