//! A write behind a pooler, where each transaction may get another server process, which other clients get next.
//!
//! The script must see its own settings throughout, and nobody else may. So each transaction starts by repeating them,
//! and ends by putting the process back as it was found, before the pooler is told that it is free.

use lazysql_core::driver::Step;
use lazysql_core::{Result, Value};

use super::request::Request;
use super::settings::Settings;
use super::write::{mentions, verb};

/// Notes, on the server, what the process has set. It has a transaction to itself, since a query would keep the
/// script from choosing its isolation level.
const REMEMBER: [&str; 2] = ["BEGIN", include_str!("pooled_remember.sql")];

/// Undoes whatever was set since.
pub(super) const GIVE_BACK: &str = include_str!("pooled_give_back.sql");

/// Drops that note, where nothing else has to be undone.
pub(super) const FORGET: &str = "RESET lazysql.found";

pub(super) struct Borrowed {
    settings: Settings,
    /// The script's statements whose settings outlast their transaction, with their parameters.
    carried: Vec<(String, Vec<Option<Value<'static>>>)>,
    /// Whether the script may have set anything, also out of sight.
    may_have_set: bool,
}

impl Borrowed {
    pub fn new(settings: Settings) -> Self {
        Self { settings, carried: Vec::new(), may_have_set: false }
    }

    /// Opens a transaction with the settings. If it doesn't commit, they end with it.
    pub fn transaction(&self, begin: &str) -> Result<Request> {
        let request = Request::new().commands(REMEMBER)?.commands(["COMMIT", begin])?;
        self.repeat(request.commands(self.settings.commands("LOCAL"))?)
    }

    /// What must follow `COMMIT`, in the same request.
    pub fn after_commit(&self) -> &'static str {
        if self.may_have_set { GIVE_BACK } else { FORGET }
    }

    /// Whether a statement that runs outside a transaction needs [`Self::session`].
    pub fn is_needed_for(&self, step: Step<'_>) -> bool {
        !self.settings.is_empty() || !self.carried.is_empty() || may_set(step)
    }

    /// Sets them beyond a transaction. The same request must end in [`GIVE_BACK`], whatever happens.
    pub fn session(&self) -> Result<Request> {
        let request = Request::new().commands(REMEMBER)?.commands(self.settings.commands("SESSION"))?;
        self.repeat(request)?.commands(["COMMIT"])
    }

    /// Takes note of a statement that has run, and of a `SET` of ours that followed it.
    pub fn note(&mut self, step: Step<'_>, ours: Option<&str>) {
        self.may_have_set |= may_set(step);
        if step.statement().is_setting && !is_local(step) {
            self.carried.push((step.sql().to_owned(), step.params().map(|value| value.cloned()).collect()));
            self.carried.extend(ours.map(|sql| (sql.to_owned(), Vec::new())));
        }
    }

    fn repeat(&self, request: Request) -> Result<Request> {
        self.carried.iter().try_fold(request, |request, (sql, params)| {
            request.statement(sql, &params.iter().map(Option::as_ref).collect::<Vec<_>>(), None)
        })
    }
}

fn may_set(step: Step<'_>) -> bool {
    step.statement().is_setting || matches!(verb(step), "DO" | "CALL" | "SELECT") || mentions(step, "set_config")
}

/// Whether a setting ends with its transaction.
fn is_local(step: Step<'_>) -> bool {
    let sql = step.sql().to_ascii_lowercase();
    let packed: String = sql.split_whitespace().collect();
    matches!(sql.split_whitespace().nth(1), Some("local" | "transaction" | "constraints"))
        || packed.contains(",true)") && !packed.contains(",false)")
}
