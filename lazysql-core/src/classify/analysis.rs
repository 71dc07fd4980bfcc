//! What the classifier says of a text.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::error::Error;

/// The most SQL that lazysql accepts in one call.
pub const MAX_SQL_BYTES: usize = 8 << 20;

/// No server has longer names. Whatever copies a name for each of its uses keeps to this.
pub(crate) const MAX_NAME_BYTES: usize = 512;

/// Bytes of the author's whole text.
pub type Span = Range<usize>;

/// What running SQL would do. The order is from harmless to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// Known to change nothing: it runs at once.
    Read,
    /// Not known to be a read: it needs a review.
    Write,
    /// Refused in every mode.
    Forbidden,
}

/// The verdict on a whole text.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Analysis {
    /// The worst effect of any statement. Never `Read` when there is an `error`.
    pub effect: Effect,
    /// The statements in order, without the empty ones.
    pub statements: Vec<Statement>,
    /// Why the text can't be sent at all: empty, too large, nested too deeply, a NUL, an unclosed quote.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

/// One statement, as the server will split it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Statement {
    /// The text to send: from its first token to its last, without the terminator.
    pub span: Span,
    /// Its leading keywords in capitals, such as `SELECT`, `UPDATE` or `DROP TABLE`.
    pub kind: String,
    /// The worst effect among `reasons`, or `Read` if there is none.
    pub effect: Effect,
    /// Why it isn't a read.
    pub reasons: Vec<Reason>,
    /// What a reviewer should notice.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
    /// Where it runs in a write script.
    #[serde(skip)]
    pub placement: Placement,
    /// It only sets up the session (`SET`, a session `PRAGMA`), so nothing of it outlives the call.
    #[serde(skip)]
    pub is_setting: bool,
    /// It is a query that gives the same rows, in the same order, as a subquery in `FROM`.
    #[serde(skip)]
    pub is_wrappable: bool,
    /// It has an `ORDER BY` of its own, so that its pages have a stable order.
    #[serde(skip)]
    pub is_ordered: bool,
    /// It is a query with no limit or lock of its own, so that a `LIMIT` can follow it.
    #[serde(skip)]
    pub takes_limit: bool,
    /// The number in the `LIMIT` that it ends in.
    #[serde(skip)]
    pub own_limit: Option<u64>,
    /// Vetting found a stored function behind it, or a view that it couldn't look into.
    #[serde(skip)]
    pub may_run_stored_code: bool,
    /// For each parameter slot of this statement in the engine's order, the index of the caller's parameter.
    /// `None` is a numbered slot that the statement skips.
    #[serde(skip)]
    pub slots: Vec<Option<usize>>,
}

/// Where a statement of a write script runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    /// Inside the script's transaction.
    Transaction,
    /// The script's own opening `BEGIN`. It opens the transaction in place of the driver's default.
    Begin,
    /// The script's own closing `COMMIT`. It is never sent: the gate commits.
    Commit,
    /// A setting that only works before the transaction opens, so it runs first.
    Before,
    /// The engine can't run it in a transaction, or commits around it.
    Standalone,
}

/// One ground for a verdict.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Reason {
    /// A stable `snake_case` name for the kind of ground.
    pub code: &'static str,
    /// What this ground alone makes of the statement.
    pub effect: Effect,
    /// The cause, in a sentence.
    pub message: String,
    /// What to do instead, if it is refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// The text that it is about.
    pub span: Span,
}

/// A danger to show the reviewer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Warning {
    /// The stable name of the rule, such as `no_where`, `always_true_where`, `drop`, `truncate` or `not_atomic`.
    pub rule: String,
    /// The danger, in a sentence.
    pub message: String,
    /// The text that it is about.
    pub span: Span,
}

impl Statement {
    /// Adds a reason, and lets it decide the effect if it is the worst.
    pub fn add(&mut self, reason: Reason) {
        self.effect = self.effect.max(reason.effect);
        if !self.reasons.contains(&reason) {
            self.reasons.push(reason);
        }
    }
}

impl Analysis {
    /// The first of the reasons that decide the effect.
    pub fn worst_reason(&self) -> Option<&Reason> {
        self.statements.iter().flat_map(|statement| &statement.reasons).find(|reason| reason.effect == self.effect)
    }

    /// How many parameters the caller must supply.
    pub fn parameter_count(&self) -> usize {
        self.statements.iter().flat_map(|statement| &statement.slots).flatten().max().map_or(0, |last| last + 1)
    }

    /// Whether a failure anywhere undoes everything.
    pub fn is_atomic(&self) -> bool {
        self.statements.iter().flat_map(|statement| &statement.warnings).all(|warning| warning.rule != "not_atomic")
    }

    /// Whether a catalog could still show this to be a read.
    pub fn may_be_read(&self) -> bool {
        let mut reasons = self.statements.iter().flat_map(|statement| &statement.reasons);
        self.error.is_none() && reasons.all(|reason| reason.code == "unknown_function")
    }
}
