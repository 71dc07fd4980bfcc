//! Keeps a server's words, and names from its catalog, out of the answers of a connection with `terse_errors`.

use serde_json::{Value as Json, json};

use crate::error::{Code, Error, SqlDetail};
use crate::response::Response;

const IN_THE_LOG: &str = "this connection gives terse errors; the user can find the details with `lazysql log --json`";

/// Makes `response` terse, and returns what it lost, for the log.
pub(super) fn withhold(response: &mut Response) -> Option<Json> {
    let notices = std::mem::take(&mut response.notices);
    if !notices.is_empty() {
        response.notices.push(format!("{} notice(s) withheld: {IN_THE_LOG}", notices.len()));
    }
    let error = response.error.as_mut().and_then(|error| Some(std::mem::replace(error, terse(error)?)));
    (error.is_some() || !notices.is_empty()).then(|| json!({"error": error, "notices": notices}))
}

/// `None` if the error is all the gate's own. The position stays: it is in the author's text.
fn terse(error: &Error) -> Option<Error> {
    use Code::*;
    let is_from_server = error.sql.sqlstate.is_some() || error.sql.detail.is_some() || error.sql.hint.is_some();
    let (message, keeps_help) = match error.code {
        InvalidArgument | InvalidConfig | InvalidUrl | UnknownConnection | ConnectionNotAllowed | InvalidParams
        | TooLarge | Timeout | Cancelled | UnknownReview | ReviewClosed | Rejected | ReviewTimeout | Withdrawn
        | SecretNeeded | Storage
            if !is_from_server =>
        {
            return None;
        }
        // Their causes can quote the server or a view's text, but the next step is the gate's.
        NeedsReview => ("this is not a plain read", true),
        ReadOnly => ("this is not a plain read, and the connection is read-only", true),
        Forbidden => ("this is refused in every mode", true),
        OutcomeUnknown => ("the write may or may not have been committed", true),
        RowGuard => ("the row guard stopped the write", true),
        NotUndoable => ("the write can't be undone", true),
        UndoConflict => ("the undo was refused, as rows have changed since", true),
        UnknownTable => ("there is no such table or object", false),
        UnknownColumn => ("there is no such column", false),
        SyntaxError => ("the SQL is malformed", false),
        Timeout => ("the statement ran past its deadline", false),
        ConnectionFailed | ConnectionLost => ("the database can't be reached", false),
        _ => ("the database refused the statement", false),
    };
    let SqlDetail { statement, line, column, .. } = *error.sql;
    let help = error.help.clone().filter(|_| keeps_help).unwrap_or_else(|| IN_THE_LOG.to_owned());
    let sql = SqlDetail { statement, line, column, ..SqlDetail::default() };
    Some(Error { sql: sql.into(), ..Error::new(error.code, message).help(help) })
}
