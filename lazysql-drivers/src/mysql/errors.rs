//! The server's and the network's failures, in lazysql's codes.

use lazysql_core::driver::Target;
use lazysql_core::{Code, Error};
use mysql_async::{DriverError, Error as Cause, IoError, ServerError, TlsError};

use crate::tls::Tls;

pub(super) const ACCESS_DENIED: u16 = 1045;
pub(super) const NOT_ROLLED_BACK: u16 = 1196;
pub(super) const OPTION_PREVENTS_STATEMENT: u16 = 1290;
pub(super) const NOT_PREPARABLE: u16 = 1295;
pub(super) const NO_SUCH_SAVEPOINT: u16 = 1305;
pub(super) const SECURE_TRANSPORT_REQUIRED: u16 = 3159;

/// The server's number for the error, if it came from the server.
pub(super) fn number(cause: &Cause) -> Option<u16> {
    if let Cause::Server(error) = cause { Some(error.code) } else { None }
}

/// The TLS failure behind an error, if there is one.
pub(super) fn handshake(cause: &Cause) -> Option<&rustls::Error> {
    match cause {
        Cause::Io(IoError::Io(cause)) => cause.get_ref()?.downcast_ref(),
        Cause::Io(IoError::Tls(TlsError::Tls(cause))) => Some(cause),
        _ => None,
    }
}

pub(super) fn words(cause: &Cause) -> String {
    match cause {
        Cause::Server(error) => error.message.clone(),
        Cause::Io(IoError::Io(cause)) => cause.to_string(),
        Cause::Io(IoError::Tls(cause)) => cause.to_string(),
        Cause::Driver(DriverError::NoClientSslFlagFromServer) => "the server offers no TLS".to_owned(),
        Cause::Driver(cause) => cause.to_string(),
        Cause::Other(cause) => cause.to_string(),
        Cause::Url(_) => "the address can't be used".to_owned(),
    }
}

pub(super) fn connecting(target: &Target, cause: &Cause) -> Error {
    let help = match (cause, Tls::of(target).ok(), handshake(cause)) {
        (_, Some(tls), Some(cause)) => tls.help(cause),
        (Cause::Driver(DriverError::NoClientSslFlagFromServer), Some(tls), _) => tls.help_without_tls(),
        (Cause::Driver(DriverError::CleartextPluginDisabled), ..) => {
            "the account wants its password or token unhashed; add `allow_cleartext_passwords=true` to the URL"
        }
        (Cause::Driver(DriverError::UnknownAuthPlugin { .. }), ..) => {
            "use an account with caching_sha2_password, mysql_native_password or ed25519"
        }
        _ => match number(cause) {
            Some(ACCESS_DENIED | 1698) => {
                "check the user and password, that the account allows this host, and whether it requires `sslmode`, \
                 or `sslcert` and `sslkey`"
            }
            Some(1044 | 1049) => "check the database's name, and that the account has rights on it",
            Some(SECURE_TRANSPORT_REQUIRED) => "remove `sslmode=disable` from the URL",
            Some(_) => "ask the server's administrator, or try again",
            None => "check the host and port, and that a MySQL or MariaDB server is running there",
        },
    };
    let mut error = Error::new(Code::ConnectionFailed, format!("can't connect to {target}: {}", words(cause)));
    if let Cause::Server(server) = cause {
        error.sql.sqlstate = Some(server.state.clone());
    }
    error.is_tls = handshake(cause).is_some()
        || number(cause) == Some(SECURE_TRANSPORT_REQUIRED)
        || matches!(cause, Cause::Driver(DriverError::NoClientSslFlagFromServer));
    error.help(help)
}

pub(super) fn lost(cause: &Cause) -> Error {
    Error::new(Code::ConnectionLost, format!("the connection to the server broke: {}", words(cause)))
        .help("check that the server is running")
}

/// Words the failure of the statement `sql`.
pub(super) fn running(sql: &str, cause: &Cause) -> Error {
    let Cause::Server(ServerError { code: number, message, state }) = cause else { return lost(cause) };
    let code = match (number, state.as_str()) {
        (_, "42S02") => Code::UnknownTable,
        (_, "42S22") | (1072, _) => Code::UnknownColumn,
        (1064 | 1065 | 1149, _) => Code::SyntaxError,
        (1210, _) => Code::InvalidParams,
        (1153, _) => Code::TooLarge,
        (1969 | 3024, _) => Code::Timeout,
        (1317, _) => Code::Cancelled,
        (1053 | 1927 | 3169, _) => Code::ConnectionLost,
        _ => Code::SqlError,
    };
    let mut error = Error::new(code, message);
    error.sql.sqlstate = Some(state.clone());
    error.sql.offset = (code == Code::SyntaxError).then(|| offset(sql, message)).flatten();
    match number {
        1046 => error.help("name the table as database.table, or end the connection's URL with a database"),
        1205 => error.help("another transaction holds a lock; try again when it has finished"),
        _ => error,
    }
}

/// Like [`running`], where a refusal to write or to prepare means that the statement needs a review.
pub(super) fn reading(sql: &str, cause: &Cause) -> Error {
    let error = running(sql, cause);
    if matches!(number(cause), Some(1792 | NOT_PREPARABLE)) {
        Error { code: Code::NeedsReview, ..error }
    } else {
        error
    }
}

/// A syntax error quotes the rest of the statement, or the start of the rest, and gives its line.
fn offset(sql: &str, message: &str) -> Option<usize> {
    let (near, line) = message.split_once(" near '")?.1.rsplit_once("' at line ")?;
    if sql.ends_with(near) {
        return Some(sql.len() - near.len());
    }
    let lines_before = line.parse::<usize>().ok()?.saturating_sub(1);
    let line_start: usize = sql.split_inclusive('\n').take(lines_before).map(str::len).sum();
    // The server writes `?` for a character that its messages can't hold.
    let near = near.trim_end_matches("...").split('?').next().filter(|near| !near.is_empty())?;
    sql[line_start..].find(near).map(|at| line_start + at)
}
