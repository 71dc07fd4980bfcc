//! The settings that decide how a statement is lexed, how exactly values are written, and where a scan starts.

use std::time::Duration;

use lazysql_core::Result;
use lazysql_core::driver::{Access, Target};

use super::request::Request;
use super::settings::Settings;
use super::wire::{LEXING, Wire};

pub(super) const BEGIN: &str = "BEGIN READ ONLY";

/// `DateStyle = ISO` leaves the order of day and month in input as it was.
pub(super) const PINS: [(&str, &str); 6] = [
    LEXING[0],
    ("extra_float_digits", "3"),
    ("bytea_output", "hex"),
    ("DateStyle", "ISO"),
    ("IntervalStyle", "postgres"),
    // Otherwise a scan of a large table starts where a capped one stopped, and its pages skip rows.
    ("synchronize_seqscans", "off"),
];

/// Adds the pins to a request, for the transaction that it has begun.
pub(super) fn for_transaction(request: Request) -> Result<Request> {
    request.commands(PINS.map(|(name, value)| format!("SET LOCAL {name} = '{value}'")))
}

/// Undoes a login's default, or an earlier statement's hidden change. PgBouncer keeps these for each client.
pub(super) async fn restore_lexing(wire: &mut Wire) -> Result<()> {
    if !wire.lexes_as_pinned() {
        wire.run(LEXING.map(|(name, value)| format!("SET {name} = '{value}'"))).await?;
    }
    Ok(())
}

/// How a session is set up.
pub(super) struct Pins {
    /// Whether other clients share the server process. If so, nothing may be set beyond a transaction.
    pub is_pooled: bool,
    pub settings: Settings,
    /// The login's own `statement_timeout`. Ours never lifts it.
    login_timeout: Option<Duration>,
    /// And its `lock_timeout`, likewise.
    login_lock_timeout: Option<Duration>,
}

impl Pins {
    /// Pins the session, if the server process is ours alone. Behind a pooler its settings would reach other clients
    /// and not come back to us; a pooler shows itself by the made-up `process` that it gives for cancelling.
    pub async fn set(wire: &mut Wire, process: i32, access: Access, target: &Target) -> Result<Self> {
        let is_pooled = format!("pg_catalog.pg_backend_pid() OPERATOR(pg_catalog.<>) {process}");
        let pins = PINS.iter().chain(&[("default_transaction_read_only", "on")]).filter(|_| access == Access::Read);
        let pins: String =
            pins.map(|(name, value)| format!(", pg_catalog.set_config('{name}', '{value}', {is_pooled})")).collect();
        let timeouts = "pg_catalog.current_setting('statement_timeout'), pg_catalog.current_setting('lock_timeout')";
        let sql = format!("SELECT {is_pooled}, {timeouts}{pins}");
        let (is_pooled, login_timeout, login_lock_timeout) =
            match wire.rows(Request::new().commands([sql])?).await?.concat().as_slice() {
                [Some(is_pooled), Some(timeout), Some(lock), ..] => {
                    (is_pooled != "f", duration(timeout), duration(lock))
                }
                _ => (true, None, None),
            };
        let settings = Settings::of(target)?;
        settings.start(wire, is_pooled).await?;
        Ok(Self { is_pooled, settings, login_timeout, login_lock_timeout })
    }

    /// Makes a write's lock timeout one of the connection's settings, so that it lasts just as those do.
    pub async fn limit_lock_waits(&mut self, wire: &mut Wire, wanted: Duration) -> Result<()> {
        let millis = self.login_lock_timeout.map_or(wanted, |limit| limit.min(wanted)).as_millis();
        match self.settings.add_default("lock_timeout", millis.clamp(1, i32::MAX as u128)) {
            Some(assignment) if !self.is_pooled => wire.run([format!("SET {assignment}")]).await,
            _ => Ok(()),
        }
    }

    /// The deadline that the server gets.
    pub fn timeout(&self, wanted: Duration) -> Duration {
        self.login_timeout.map_or(wanted, |limit| limit.min(wanted))
    }

    /// The statement that sets it, where `scope` is `LOCAL` or `SESSION`.
    pub fn deadline(&self, scope: &str, wanted: Duration) -> String {
        let millis = self.timeout(wanted).as_micros().div_ceil(1000).clamp(1, i32::MAX as u128);
        format!("SET {scope} statement_timeout = {millis}")
    }

    /// Starts a request with a read-only transaction, pinned and with a deadline.
    pub fn begin(&self, timeout: Duration) -> Result<Request> {
        let request = Request::new().commands([BEGIN, &self.deadline("LOCAL", timeout)])?;
        if self.is_pooled { for_transaction(request)?.commands(self.settings.commands("LOCAL")) } else { Ok(request) }
    }
}

/// Reads a time as the server shows it. `0`, for none, has no unit.
fn duration(shown: &str) -> Option<Duration> {
    let units = [("ms", 1), ("s", 1000), ("min", 60_000), ("h", 3_600_000), ("d", 86_400_000)];
    let millis =
        units.iter().find_map(|(unit, millis)| shown.strip_suffix(unit)?.parse::<u64>().ok()?.checked_mul(*millis));
    millis.map(Duration::from_millis)
}
