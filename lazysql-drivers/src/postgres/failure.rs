//! The server's errors and notices, in lazysql's terms.

use std::io;

use fallible_iterator::FallibleIterator;
use lazysql_core::{Code, Error};
use postgres_protocol::message::backend::ErrorFields;
use tokio_postgres::error::SqlState;

/// An error or a notice from the server.
#[derive(Debug, Default)]
pub(super) struct Report {
    severity: String,
    sqlstate: String,
    message: String,
    detail: Option<String>,
    hint: Option<String>,
    /// The functions and triggers that were running.
    context: Option<String>,
    /// The character of the text that was sent, from 1.
    position: Option<usize>,
}

impl Report {
    pub fn read(mut fields: ErrorFields<'_>) -> io::Result<Self> {
        let mut report = Self::default();
        while let Some(field) = fields.next()? {
            let text = String::from_utf8_lossy(field.value_bytes()).into_owned();
            match field.type_() {
                // `V` follows `S`, and is the same word untranslated.
                b'S' | b'V' => report.severity = text,
                b'C' => report.sqlstate = text,
                b'M' => report.message = text,
                b'D' => report.detail = Some(text),
                b'H' => report.hint = Some(text),
                b'W' => report.context = Some(text),
                b'P' => report.position = text.parse().ok(),
                _ => {}
            }
        }
        Ok(report)
    }

    pub fn is(&self, state: &SqlState) -> bool {
        self.sqlstate == state.code()
    }

    pub fn to_notice(&self) -> String {
        let parts = [("DETAIL", &self.detail), ("HINT", &self.hint)];
        let parts = parts.iter().filter_map(|(label, text)| Some(format!("\n{label}: {}", text.as_ref()?)));
        format!("{}: {}{}", self.severity, self.message, parts.collect::<String>())
    }

    pub fn to_error(&self) -> Error {
        let (code, help) = match SqlState::from_code(&self.sqlstate) {
            SqlState::UNDEFINED_TABLE => (Code::UnknownTable, None),
            SqlState::UNDEFINED_COLUMN => (Code::UnknownColumn, None),
            SqlState::LOCK_NOT_AVAILABLE => {
                (Code::SqlError, Some("another transaction holds a lock; try again when it has finished"))
            }
            SqlState::SYNTAX_ERROR => (Code::SyntaxError, None),
            SqlState::UNDEFINED_PARAMETER => {
                (Code::InvalidParams, Some("this place takes no parameter; write the value"))
            }
            SqlState::INDETERMINATE_DATATYPE | SqlState::AMBIGUOUS_PARAMETER => {
                (Code::SqlError, Some("cast the value, as in $1::text"))
            }
            SqlState::INVALID_TEXT_REPRESENTATION if self.message.contains("array literal: \"[") => (
                Code::SqlError,
                Some("a JSON array is bound as JSON; give a PostgreSQL array as text, such as \"{1,2}\""),
            ),
            _ => (Code::SqlError, None),
        };
        let mut error = Error::new(code, &self.message);
        error.help = help.map(str::to_owned);
        error.sql.sqlstate = Some(self.sqlstate.clone());
        error.sql.detail = self.detail.clone().or_else(|| self.context.clone());
        error.sql.hint = self.hint.clone();
        error
    }

    /// The error of the author's `sql`, which was sent after `prefix` characters of ours.
    pub fn to_error_in(&self, sql: &str, prefix: usize) -> Error {
        let mut error = self.to_error();
        let character = self.position.and_then(|position| position.checked_sub(prefix + 1));
        error.sql.offset = character.map(|n| sql.char_indices().nth(n).map_or(sql.len(), |(offset, _)| offset));
        error
    }

    /// The error when the server hung up after this report.
    pub fn to_lost(&self) -> Error {
        let mut error = lost(&self.message);
        error.sql.sqlstate = Some(self.sqlstate.clone());
        error
    }
}

pub(super) fn lost(cause: impl std::fmt::Display) -> Error {
    Error::new(Code::ConnectionLost, format!("the connection to PostgreSQL broke: {cause}"))
        .help("check that the server is running; the next call connects afresh")
}
