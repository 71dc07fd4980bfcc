//! The one error that users see: a stable code, the cause, and the next step.

use serde::{Deserialize, Serialize};

/// The result of anything in lazysql that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, for programs. The `snake_case` names are stable.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Code {
    /// An argument is missing or malformed.
    InvalidArgument,
    /// The config file or an environment variable can't be used.
    InvalidConfig,
    /// A connection URL can't be understood.
    InvalidUrl,
    /// No connection has this name.
    UnknownConnection,
    /// The connection is disabled, or outside the allowlist.
    ConnectionNotAllowed,
    /// The database can't be reached, or refused the login.
    ConnectionFailed,
    /// An open connection broke.
    ConnectionLost,
    /// The parameters don't match the placeholders.
    InvalidParams,
    /// The SQL is empty or malformed.
    SyntaxError,
    /// The database has no such table or view.
    UnknownTable,
    /// The database has no such column.
    UnknownColumn,
    /// The database refused the statement for another reason.
    SqlError,
    /// The input is past a stated limit.
    TooLarge,
    /// A read ran past its deadline.
    Timeout,
    /// The caller cancelled the statement.
    Cancelled,
    /// A statement that isn't a plain read was sent where only reads run.
    NeedsReview,
    /// The connection is read-only.
    ReadOnly,
    /// The statement is refused in every mode.
    Forbidden,
    /// The connection's policy refuses the write.
    PolicyDenied,
    /// A destructive write to a production database was approved without the connection's name.
    ConfirmationNeeded,
    /// No review has this id.
    UnknownReview,
    /// The review has already been decided.
    ReviewClosed,
    /// The reviewer said no.
    Rejected,
    /// Nobody decided the review in time.
    ReviewTimeout,
    /// The requester took the review back.
    Withdrawn,
    /// Nobody can tell whether a write was committed.
    OutcomeUnknown,
    /// A write would have touched rows that its preview didn't cover, or more than its ceiling.
    RowGuard,
    /// A write can't be undone, or what its undo needs couldn't be kept.
    NotUndoable,
    /// An undo met a row that has changed since, or one that the write never touched.
    UndoConflict,
    /// The applier has no password for the review's target.
    SecretNeeded,
    /// The log or a review can't be read or written.
    Storage,
}

/// A failure, worded for the person or agent who must fix it. It never holds a credential.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}{}", help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default())]
pub struct Error {
    /// The stable code.
    pub code: Code,
    /// The cause.
    pub message: String,
    /// The next step.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// Whether connecting failed over TLS, rather than before or after it.
    #[serde(skip)]
    pub is_tls: bool,
    /// What the server said, and where in the SQL.
    #[serde(flatten)]
    pub sql: Box<SqlDetail>,
}

/// The parts of an [`Error`] that only SQL failures have.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SqlDetail {
    /// The server's SQLSTATE.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sqlstate: Option<String>,
    /// The server's further explanation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// The server's own hint.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// The byte offset in the statement's own text. Drivers set it; the gate turns it into `line` and `column`.
    #[serde(skip)]
    pub offset: Option<usize>,
    /// Which statement of a script failed, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub statement: Option<usize>,
    /// The line in the author's text, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// The character in that line, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<usize>,
}

impl Error {
    /// An error with its cause.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), help: None, is_tls: false, sql: Box::default() }
    }

    /// Adds the next step.
    #[must_use]
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Marks a failure to connect as one of TLS, so that a connection test names that step.
    #[must_use]
    pub fn in_tls(self) -> Self {
        Self { is_tls: true, ..self }
    }

    /// Points at the byte `offset` of the author's whole text.
    #[must_use]
    pub fn at(mut self, text: &str, offset: usize) -> Self {
        let (line, column) = crate::text::line_and_column(text, offset);
        (self.sql.line, self.sql.column) = (Some(line), Some(column));
        self
    }
}
