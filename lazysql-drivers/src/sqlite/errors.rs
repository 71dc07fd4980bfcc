//! SQLite's failures, in lazysql's codes.

use std::path::Path;

use lazysql_core::driver::Access;
use lazysql_core::{Code, Error};
use rusqlite::{ErrorCode, ffi};

use super::connect::Database;

const PERMISSIONS: &str = "check the permissions of the file and its folder, where SQLite keeps a journal or WAL files";

/// How SQLite says that a statement nests or chains too far.
const TOO_DEEP: [&str; 5] = [
    "Expression tree is too large",
    "Recursion limit",
    "nested too deep",
    "too many terms in compound",
    "too many CTEs",
];

/// SQLite's result, its message and the offset that it blames.
fn parts(cause: &rusqlite::Error) -> (Option<ffi::Error>, String, Option<usize>) {
    match cause {
        rusqlite::Error::SqlInputError { error, msg, offset, .. } => {
            (Some(*error), msg.clone(), usize::try_from(*offset).ok())
        }
        other => (other.sqlite_error().copied(), other.to_string(), None),
    }
}

/// Whether a crashed writer left a journal, which only a writer can roll back.
pub(super) fn needs_recovery(cause: &rusqlite::Error) -> bool {
    cause.sqlite_error().is_some_and(|error| error.extended_code.get() == ffi::SQLITE_READONLY_ROLLBACK)
}

pub(super) fn cannot_open(path: &Path, cause: &str) -> Error {
    Error::new(Code::ConnectionFailed, format!("can't open the SQLite database {}: {cause}", path.display()))
}

pub(super) fn opening(path: &Path, cause: &rusqlite::Error) -> Error {
    let (result, message, _) = parts(cause);
    let (cause, help) = match result.map(|result| (result.code, result.extended_code.get())) {
        _ if needs_recovery(cause) => {
            ("a write was cut short and left its journal", "open the file once as a user who may write to it")
        }
        Some((ErrorCode::NotADatabase, _)) => {
            ("the file is not a database, or is encrypted", "check the path; a SQL dump must be loaded first")
        }
        Some((_, ffi::SQLITE_CANTOPEN_SYMLINK)) => ("the path has become a link", "propose the write again"),
        Some((ErrorCode::CannotOpen | ErrorCode::ReadOnly | ErrorCode::PermissionDenied, _)) => {
            ("the file, or the -wal and -shm files beside it, can't be opened", PERMISSIONS)
        }
        _ => (message.as_str(), "the file may be damaged; restore it from a backup"),
    };
    cannot_open(path, cause).help(help)
}

fn by_message(message: &str) -> Code {
    let has = |parts: &[&str]| parts.iter().any(|part| message.contains(part));
    if has(&["no such table:", "no such view:"]) {
        Code::UnknownTable
    } else if has(&["no such column:", "has no column named"]) {
        Code::UnknownColumn
    } else if has(&[": syntax error", "incomplete input", "unrecognized token:"]) {
        Code::SyntaxError
    } else {
        Code::SqlError
    }
}

impl Database {
    /// Words the failure of a statement.
    pub fn error(&self, cause: &rusqlite::Error) -> Error {
        let (result, message, offset) = parts(cause);
        let is_read = self.source.access == Access::Read;
        let was_denied = self.authorizer.seen().was_denied;
        let (code, help) = match result.map(|result| (result.code, result.extended_code.get())) {
            Some((ErrorCode::OperationInterrupted | ErrorCode::DatabaseBusy, _)) if self.brake.is_pulled() => {
                return Error::new(Code::Cancelled, "the statement was cancelled");
            }
            _ if was_denied && is_read => (Code::NeedsReview, None),
            _ if was_denied => (Code::Forbidden, Some("other files and native code are out of reach in every mode")),
            Some((_, ffi::SQLITE_READONLY)) if is_read => (Code::NeedsReview, None),
            // A new session recovers the file.
            _ if needs_recovery(cause) => {
                return Error { code: Code::ConnectionLost, ..opening(&self.source.path, cause) };
            }
            Some((ErrorCode::ReadOnly | ErrorCode::NotADatabase, _)) if is_read => {
                return opening(&self.source.path, cause);
            }
            Some((ErrorCode::ReadOnly | ErrorCode::CannotOpen, _)) => (Code::SqlError, Some(PERMISSIONS)),
            Some((ErrorCode::DatabaseBusy, _)) => {
                (Code::SqlError, Some("another program holds a lock on the file; try again when it has finished"))
            }
            Some((ErrorCode::TooBig, _)) => (Code::TooLarge, Some("leave that value out, or select its length()")),
            Some((ErrorCode::OutOfMemory, _)) => {
                (Code::TooLarge, Some("SQLite may use 1 GiB; split the statement, or mark its CTEs AS MATERIALIZED"))
            }
            Some((_, ffi::SQLITE_ERROR)) if TOO_DEEP.iter().any(|part| message.contains(part)) => {
                (Code::TooLarge, Some("use IN or VALUES in place of a long chain, or split the statement"))
            }
            Some((_, ffi::SQLITE_CONSTRAINT_FOREIGNKEY)) => {
                (Code::SqlError, Some("every child row needs its parent row; see `PRAGMA foreign_key_list(table)`"))
            }
            Some((_, ffi::SQLITE_ERROR)) => (by_message(&message), None),
            _ => (Code::SqlError, None),
        };
        let mut error = Error::new(code, message);
        (error.help, error.sql.offset) = (help.map(str::to_owned), offset);
        error
    }
}
