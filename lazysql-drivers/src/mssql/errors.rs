//! The server's and the network's failures, in lazysql's codes.

use lazysql_core::{Code, Error};
use tiberius::error::Error as Cause;

/// From this severity on, the server ends the session.
const FATAL: u8 = 20;

pub(super) fn words(cause: &Cause) -> String {
    match cause {
        Cause::Server(error) => error.message().to_owned(),
        Cause::Io { message, .. } => message.rsplit("I/O: ").next().unwrap_or(message).to_owned(),
        other => other.to_string(),
    }
}

pub(super) fn numbered(number: u32) -> String {
    format!("SQL Server error {number}")
}

/// Whether the connection is still in step after this failure.
pub(super) fn is_survivable(cause: &Cause) -> bool {
    matches!(cause, Cause::Server(error) if error.class() < FATAL)
}

pub(super) fn lost(cause: impl std::fmt::Display) -> Error {
    Error::new(Code::ConnectionLost, format!("the connection to the server broke: {cause}"))
        .help("check that the server is running")
}

/// Words the failure of `sql`, which began on the first line of its batch.
pub(super) fn running(sql: &str, cause: &Cause) -> Error {
    let failure = match cause {
        Cause::Server(failure) if is_survivable(cause) => failure,
        Cause::Server(_) | Cause::Io { .. } => return lost(words(cause)),
        _ => {
            return Error::new(Code::SqlError, format!("the server's answer can't be read: {cause}"))
                .help("CAST a column of an unusual type or code page to nvarchar(max) or varbinary(max)");
        }
    };
    let code = match failure.code() {
        208 | 1088 | 4701 | 4902 => Code::UnknownTable,
        207 | 1911 | 4104 | 4924 => Code::UnknownColumn,
        102 | 105 | 111 | 113 | 156 | 319 | 4145 | 10713 => Code::SyntaxError,
        8003 | 8144 | 8178 => Code::InvalidParams,
        _ => Code::SqlError,
    };
    let mut error = Error::new(code, failure.message());
    let place = Some(failure.procedure()).filter(|name| !name.is_empty());
    error.sql.detail = Some(match place {
        Some(name) => format!("{}, in {name} at line {}", numbered(failure.code()), failure.line()),
        None => numbered(failure.code()),
    });
    if place.is_none() && failure.line() > 1 && !sql.is_empty() {
        let line_start: usize = sql.split_inclusive('\n').take(failure.line() as usize - 1).map(str::len).sum();
        error.sql.offset = Some(sql.len() - sql[line_start..].trim_start().len());
    }
    match failure.code() {
        1205 | 1222 => error.help("another transaction holds a lock; try again when it has finished"),
        _ => error,
    }
}
