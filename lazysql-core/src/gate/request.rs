//! What a caller asks of the gate.

use std::time::Duration;

use tokio_util::sync::CancellationToken;

use crate::render::Format;
use crate::value::Value;

/// One call.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
#[must_use]
pub struct Request {
    /// One statement or a script.
    pub sql: String,
    /// The connection's name. It may be left out when there is one.
    pub connection: Option<String>,
    /// A value for each placeholder.
    pub params: Vec<Value<'static>>,
    /// The most rows wanted of each result.
    pub max_rows: Option<u64>,
    /// The rows of a read to skip.
    pub offset: u64,
    /// Why a write is wanted, for the reviewer.
    pub purpose: Option<String>,
    /// What to do if the SQL is not a read.
    pub on_write: OnWrite,
    /// Who asks, and how it wants its answer.
    pub caller: Caller,
    /// Whether the SQL was composed to get a plan.
    pub(super) is_for_plan: bool,
    /// The review whose write this SQL reverses.
    pub(crate) undoes: Option<String>,
}

/// What the gate does with SQL that is not a read.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum OnWrite {
    /// Open a review, offer it to the approvers and wait. It ends with this process, or after 10 minutes.
    #[default]
    Review,
    /// Store a review for `lazysql apply` and return. It outlives this process, for 7 days.
    Propose,
    /// Refuse it.
    Refuse,
}

/// The side of a call that isn't about its SQL.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Caller {
    /// The interface, for the log.
    pub source: &'static str,
    /// The program behind it, for the log and the reviewer.
    pub client: Option<String>,
    /// The form of [`Response::text`](crate::Response::text).
    pub format: Format,
    /// How long to wait for a review to end before answering that it is pending.
    pub wait: Duration,
    /// Whether the caller can ask a human itself. A review that no approver takes then comes back at once as pending,
    /// unlogged and without [`Response::text`](crate::Response::text). The answer is that of [`Gate::resume`](super::Gate::resume).
    pub asks_human: bool,
    /// Whether a person reads the answer on a screen. It may then be far longer, unless the connection sets its size,
    /// and it carries no news of an agent's reviews.
    pub is_person: bool,
    /// Cancelling it stops a read on the server, or withdraws the review that the call waits for.
    pub cancel: CancellationToken,
}

impl Caller {
    /// A caller that uses the interface `source`, takes JSON and waits 45 seconds.
    pub fn new(source: &'static str) -> Self {
        let (wait, cancel) = (Duration::from_secs(45), CancellationToken::new());
        Self { source, client: None, format: Format::default(), wait, asks_human: false, is_person: false, cancel }
    }
}

impl Default for Caller {
    fn default() -> Self {
        Self::new("library")
    }
}

impl Request {
    /// A request to run `sql` on the only connection.
    pub fn new(sql: impl Into<String>) -> Self {
        Self { sql: sql.into(), ..Self::default() }
    }

    /// Names the connection.
    pub fn on(self, connection: impl Into<String>) -> Self {
        Self { connection: Some(connection.into()), ..self }
    }

    /// Binds the placeholders.
    pub fn params(self, params: impl IntoIterator<Item = Value<'static>>) -> Self {
        Self { params: params.into_iter().collect(), ..self }
    }

    /// Caps the rows of each result.
    pub fn max_rows(self, rows: u64) -> Self {
        Self { max_rows: Some(rows), ..self }
    }

    /// Tells the reviewer why.
    pub fn purpose(self, purpose: impl Into<String>) -> Self {
        Self { purpose: Some(purpose.into()), ..self }
    }

    /// Chooses what happens if the SQL is not a read.
    pub fn on_write(self, on_write: OnWrite) -> Self {
        Self { on_write, ..self }
    }
}
