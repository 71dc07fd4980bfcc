//! One connection, and its limits.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Databases, PasswordSource, Template};
use crate::driver::{Address, Registry, Secret, Target};
use crate::error::{Error, Result};
use crate::policy::Rules;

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
    /// Whether its writing login is root's, so that only `sudo lazysql apply` approves a write.
    pub hardened: bool,
    /// Its `policy` table.
    pub rules: Rules,
    /// Whether rows go into the audit log.
    pub log_results: bool,
    /// Whether the server's errors and notices, and suggested names, go only to the audit log.
    pub terse_errors: bool,
    /// How much a call may return, and for how long it may run.
    pub limits: Limits,
    /// What the database is for, such as `prod`. Every review shows it.
    pub environment: Option<String>,
    /// Where the password is fetched from, if the target has none.
    pub password: Option<PasswordSource>,
    /// The databases that it offers as `NAME/DATABASE`.
    pub databases: Databases,
    /// Further names for connections, each with its database.
    pub aliases: Vec<(String, String)>,
    /// The only databases that it and its SQL may name, if there is such a limit.
    pub allowed_databases: Option<Vec<String>>,
    /// The project's catalog, if it comes from one.
    pub catalog: Option<PathBuf>,
    /// Why it can't be used now, as with an unset variable. Its target is then unreliable.
    pub problem: Option<Error>,
    /// Another entry has taken its name. Its restrictions still follow its target.
    pub(super) is_hidden: bool,
    /// It comes from a catalog, and the user never trusted it under this name.
    pub(super) is_stranger: bool,
    /// Where the relative paths in `url` start.
    pub(super) folder: PathBuf,
    /// False for a URL that was given directly, whose name means nothing to another process.
    pub(crate) is_configured: bool,
    pub(super) url: Secret,
}

impl Connection {
    /// An enabled, writable connection with the default limits.
    pub fn new(name: impl Into<String>, url: &str, registry: &Registry) -> Result<Self> {
        let (target, url) = (registry.parse(url)?, Secret::new(Template::escape(url)));
        Ok(Self { url, is_configured: true, ..Self::to(name.into(), target) })
    }

    pub(super) fn to(name: String, target: Target) -> Self {
        Self {
            name,
            target,
            enabled: true,
            read_only: false,
            hardened: false,
            rules: Rules::default(),
            log_results: true,
            terse_errors: false,
            limits: Limits::default(),
            environment: None,
            password: None,
            databases: Databases::Own,
            aliases: Vec::new(),
            allowed_databases: None,
            catalog: None,
            problem: None,
            is_hidden: false,
            is_stranger: false,
            folder: PathBuf::new(),
            is_configured: false,
            url: Secret::new(""),
        }
    }

    /// Whether it logs in with a password, wherever that is kept.
    pub fn has_password(&self) -> bool {
        self.target.password.is_some() || self.password.is_some()
    }

    /// Whether its `environment` is `prod`, `production` or the like, such as `eu-prod`.
    pub fn is_production(&self) -> bool {
        self.environment.as_deref().is_some_and(is_production)
    }

    /// Whether `target` may be one of its databases, whatever the login.
    pub fn shares_database(&self, target: &Target) -> bool {
        super::admit::same_database(self, target)
    }

    /// A copy whose file is the one that its path leads to now: a link may have been moved since the config was read.
    pub(super) fn current(&self, registry: &Registry) -> Result<Self> {
        let mut connection = self.clone();
        if matches!(self.target.address, Address::File(_)) && self.problem.is_none() {
            let expanded = Template::new(self.url.expose())?.target(registry, &self.folder)?;
            connection.target.address = expanded.target?.address;
        }
        Ok(connection)
    }

    /// The default sizes spare an agent's context, which a person's screen doesn't need.
    pub(crate) fn for_person(mut self) -> Self {
        self.limits.max_cell_chars.get_or_insert(100_000);
        self.limits.max_response_chars.get_or_insert(4_000_000);
        self
    }

    /// Takes on every restriction of `other`.
    pub(super) fn tighten(&mut self, other: &Self) {
        self.enabled &= other.enabled;
        self.read_only |= other.read_only;
        self.hardened |= other.hardened;
        self.rules.tighten(&other.rules);
        self.log_results &= other.log_results;
        self.terse_errors |= other.terse_errors;
        self.limits.tighten(&other.limits);
        other.allowed_databases.iter().for_each(|allowed| self.allow_only(allowed));
        // Nobody else can make a database look harmless.
        if other.is_production() && !self.is_production() || self.environment.is_none() && !other.is_stranger {
            self.environment.clone_from(&other.environment);
        }
    }
}

pub(crate) fn is_production(label: &str) -> bool {
    let label = label.to_ascii_lowercase();
    let mut words = label.split(|c: char| !c.is_ascii_alphabetic());
    words.any(|word| matches!(word, "prod" | "production" | "prd" | "live")) && !label.starts_with("non")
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
    /// The longest that a write waits for a lock.
    pub lock_timeout_ms: Option<u64>,
    /// The longest that a preview may take.
    pub preview_timeout_ms: Option<u64>,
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

    /// The longest that a write waits for a lock.
    pub fn lock_timeout(&self) -> Duration {
        Duration::from_millis(self.lock_timeout_ms.unwrap_or(5_000))
    }

    /// The longest that a preview may take.
    pub fn preview_timeout(&self) -> Duration {
        Duration::from_millis(self.preview_timeout_ms.unwrap_or(2_000))
    }

    pub(super) fn tighten(&mut self, other: &Self) {
        let least = |a: Option<u64>, b: Option<u64>| a.into_iter().chain(b).min();
        *self = Self {
            max_rows: least(self.max_rows, other.max_rows),
            max_cell_chars: least(self.max_cell_chars, other.max_cell_chars),
            max_response_chars: least(self.max_response_chars, other.max_response_chars),
            query_timeout_ms: least(self.query_timeout_ms, other.query_timeout_ms),
            connect_timeout_ms: least(self.connect_timeout_ms, other.connect_timeout_ms),
            lock_timeout_ms: least(self.lock_timeout_ms, other.lock_timeout_ms),
            preview_timeout_ms: least(self.preview_timeout_ms, other.preview_timeout_ms),
        };
    }
}
