//! One connection, and its limits.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::driver::{Address, Registry, Secret, Target};
use crate::error::Result;

/// A database under a name, with its restrictions.
#[derive(Debug, Clone)]
pub struct Connection {
    /// What callers ask for.
    pub name: String,
    /// Where it is.
    pub target: Target,
    /// Whether it can be used at all.
    pub enabled: bool,
    /// Whether writes are refused, without a review.
    pub read_only: bool,
    /// Whether rows go into the audit log.
    pub log_results: bool,
    /// Whether the server's errors and notices, and suggested names, go only to the audit log.
    pub terse_errors: bool,
    /// How much a call may return, and for how long it may run.
    pub limits: Limits,
    /// False for a URL that was given directly, whose name means nothing to another process.
    pub(crate) is_configured: bool,
    pub(super) url: Secret,
}

impl Connection {
    /// An enabled, writable connection with the default limits.
    pub fn new(name: impl Into<String>, url: &str, registry: &Registry) -> Result<Self> {
        Ok(Self { url: Secret::new(url), is_configured: true, ..Self::to(name.into(), registry.parse(url)?) })
    }

    pub(super) fn to(name: String, target: Target) -> Self {
        let (limits, url) = (Limits::default(), Secret::new(""));
        Self {
            name,
            target,
            enabled: true,
            read_only: false,
            log_results: true,
            terse_errors: false,
            limits,
            is_configured: false,
            url,
        }
    }

    /// A copy whose file is the one that its path leads to now: a link may have been moved since the config was read.
    pub(super) fn current(&self, registry: &Registry) -> Result<Self> {
        let mut connection = self.clone();
        if matches!(self.target.address, Address::File(_)) {
            connection.target = registry.parse(self.url.expose())?;
        }
        Ok(connection)
    }

    /// Takes on every restriction of `other`.
    pub(super) fn tighten(&mut self, other: &Self) {
        self.enabled &= other.enabled;
        self.read_only |= other.read_only;
        self.log_results &= other.log_results;
        self.terse_errors |= other.terse_errors;
        self.limits.tighten(&other.limits);
    }
}

/// The limits that were set. Each method gives the one in force.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Limits {
    /// The most rows of one result, and the number returned when a call names none.
    pub max_rows: Option<u64>,
    /// The most characters of one cell.
    pub max_cell_chars: Option<u64>,
    /// The most characters of one answer.
    pub max_response_chars: Option<u64>,
    /// The longest that a read may run.
    pub query_timeout_ms: Option<u64>,
    /// The longest that connecting may take.
    pub connect_timeout_ms: Option<u64>,
}

impl Limits {
    pub(super) const ROWS: (u64, u64) = (1, 5_000);
    pub(super) const CELL_CHARS: (u64, u64) = (1, 500_000);
    pub(super) const RESPONSE_CHARS: (u64, u64) = (500, 500_000);
    /// Servers keep their timeouts in 32 bits.
    pub(crate) const MILLISECONDS: (u64, u64) = (1, i32::MAX as u64);

    /// The rows that a call gets when it asks for `wanted`.
    pub fn rows(&self, wanted: Option<u64>) -> u64 {
        wanted.or(self.max_rows).unwrap_or(200).min(self.most_rows())
    }

    /// The most rows that a call can ask for.
    pub fn most_rows(&self) -> u64 {
        self.max_rows.unwrap_or(Self::ROWS.1)
    }

    /// The most characters of one cell.
    pub fn cell_chars(&self) -> usize {
        self.max_cell_chars.unwrap_or(2_000) as usize
    }

    /// The most characters of one answer.
    pub fn response_chars(&self) -> usize {
        self.max_response_chars.unwrap_or(40_000) as usize
    }

    /// The longest that a read may run.
    pub fn query_timeout(&self) -> Duration {
        Duration::from_millis(self.query_timeout_ms.unwrap_or(30_000))
    }

    /// The longest that connecting may take.
    pub fn connect_timeout(&self) -> Duration {
        Duration::from_millis(self.connect_timeout_ms.unwrap_or(10_000))
    }

    pub(super) fn tighten(&mut self, other: &Self) {
        let least = |a: Option<u64>, b: Option<u64>| a.into_iter().chain(b).min();
        *self = Self {
            max_rows: least(self.max_rows, other.max_rows),
            max_cell_chars: least(self.max_cell_chars, other.max_cell_chars),
            max_response_chars: least(self.max_response_chars, other.max_response_chars),
            query_timeout_ms: least(self.query_timeout_ms, other.query_timeout_ms),
            connect_timeout_ms: least(self.connect_timeout_ms, other.connect_timeout_ms),
        };
    }
}
