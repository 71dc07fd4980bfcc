//! How the server learns of the row cap.
//!
//! A `LIMIT` keeps parallel plans and top-N sorts, which a cursor or a row limit in the protocol would lose.

use std::borrow::Cow;

use lazysql_core::driver::CheckedRead;

const WRAPPER: &str = "SELECT * FROM (";

/// The ways, from the quickest to plan.
#[derive(Clone, Copy)]
pub(super) enum Cap {
    /// There is none, or the statement's own limit is within it.
    Needless,
    Appended(u64),
    Wrapped(u64),
    InProtocol(u64),
}

impl Cap {
    pub fn of(read: CheckedRead<'_>) -> Self {
        let statement = read.step().statement();
        match read.row_limit() {
            None => Self::Needless,
            Some(rows) if !statement.is_wrappable || i64::try_from(rows).is_err() => Self::InProtocol(rows),
            Some(rows) if statement.own_limit.is_some_and(|own| own <= rows) => Self::Needless,
            Some(rows) if statement.takes_limit => Self::Appended(rows),
            Some(rows) => Self::Wrapped(rows),
        }
    }

    /// The text to send, and the protocol's row limit.
    pub fn apply(self, sql: &str) -> (Cow<'_, str>, Option<u64>) {
        match self {
            Self::Needless => (sql.into(), None),
            Self::Appended(rows) => (format!("{sql}\nLIMIT {rows}").into(), None),
            Self::Wrapped(rows) => (format!("{WRAPPER}{sql}\n) AS capped LIMIT {rows}").into(), None),
            Self::InProtocol(rows) => (sql.into(), Some(rows)),
        }
    }

    /// How many bytes come before the author's text.
    pub fn lead(self) -> usize {
        if matches!(self, Self::Wrapped(_)) { WRAPPER.len() } else { 0 }
    }

    /// Moves the cap out of the text, and says whether it was there.
    pub fn leave_text(&mut self) -> bool {
        let (Self::Appended(rows) | Self::Wrapped(rows)) = *self else { return false };
        *self = Self::InProtocol(rows);
        true
    }
}
