//! Lints migrations and other SQL files, with no database and no runtime.
//!
//! ```
//! use lazysql_core::dialect::Postgres;
//! use lazysql_core::lint::{Linter, Settings};
//!
//! let mut linter = Linter::new(&Postgres, Settings::default())?;
//! let findings = linter.lint("V2__tidy.sql", "-- old rows\nDELETE FROM orders;");
//! assert_eq!((findings[0].rule, findings[0].line), ("no_where", 2));
//! # Ok::<(), lazysql_core::Error>(())
//! ```

mod file;
mod finding;
mod ignore;
mod reference;
mod runner;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

pub use file::File;
pub use finding::{Excerpt, Finding};
pub use reference::{explain, reference};

use crate::classify::Grammar;
use crate::dialect::Dialect;
use crate::error::{Code, Error, Result};
use crate::rules::{self, History, Rule, Scope, Severity};
use crate::text::excerpt;

/// What a project says of its migrations.
#[derive(Debug, Clone, Default)]
pub struct Settings {
    /// Whether the runner wraps each file in a transaction, unless a comment in the file opts out. Without this,
    /// only a runner's own comments say so.
    pub transaction: Option<bool>,
    version: Option<[u32; 2]>,
    severities: HashMap<&'static str, Severity>,
}

impl Settings {
    /// Gives a rule another severity.
    pub fn set_severity(&mut self, rule: &str, severity: Severity) -> Result<()> {
        self.severities.insert(rules::find(rule)?.id, severity);
        Ok(())
    }

    /// Sets the oldest server that the files must run on, such as `15`, `8.0.36` or `2019`.
    pub fn set_server_version(&mut self, version: &str) -> Result<()> {
        let mut parts = version.trim().split(['.', '-']).map(str::parse).chain([Ok(0)]);
        let (Some(Ok(major)), Some(Ok(minor))) = (parts.next(), parts.next()) else {
            let message = format!("`{}` is not a version", excerpt(version, 32));
            return Err(Error::new(Code::InvalidArgument, message).help("write it like 15, 8.0 or 2019"));
        };
        self.version = Some([major, minor]);
        Ok(())
    }

    fn severity(&self, rule: &Rule) -> Severity {
        self.severities.get(rule.id).copied().unwrap_or(rule.severity)
    }
}

/// Lints the files of one series of migrations, in order, each down migration after the one that it undoes.
/// It remembers the columns that earlier files defined, and
/// so can tell a wider type from a narrower one.
pub struct Linter<'a> {
    grammar: &'a dyn Grammar,
    settings: Settings,
    rules: Vec<&'static Rule>,
    history: History,
}

impl<'a> Linter<'a> {
    /// Fails for a dialect that has no [`Grammar`].
    pub fn new(dialect: &'a dyn Dialect, settings: Settings) -> Result<Self> {
        let grammar = dialect.grammar().ok_or_else(|| {
            Error::new(Code::InvalidArgument, format!("the {} dialect can't be linted", dialect.name()))
                .help("its driver must give it a grammar")
        })?;
        let applies = |rule: &&Rule| {
            settings.severity(rule) != Severity::Off
                && rule.scope != Scope::Reviews
                && rule.applies_to(grammar.profile())
        };
        Ok(Self { grammar, rules: rules::all().filter(applies).collect(), settings, history: History::default() })
    }

    /// Lints the next file. Its `path` only tells whether it is a down migration.
    pub fn lint(&mut self, path: &str, sql: &str) -> Vec<Finding> {
        let mut file = self.file(path);
        file.feed(sql);
        file.finish()
    }

    /// Starts on the next file, whose text comes in pieces.
    pub fn file(&mut self, path: &str) -> File<'_, 'a> {
        File::new(self, path)
    }

    /// Forgets the files so far, to start on another series.
    pub fn forget(&mut self) {
        self.history = History::default();
    }
}
