//! What the server drivers say about a connection's settings.

use lazysql_core::{Code, Error, Result, text};

pub(crate) const PINNED: &str = "lazysql pins it, to read SQL as the server does and to keep values exact; remove it";
pub(crate) const READ_ONLY: &str = "reads are always read-only; `read_only = true` refuses writes too";
pub(crate) const DEADLINE: &str = "reads have the connection's `query_timeout_ms`; set that instead";

/// Refuses a name whose `parts` aren't plain words, and a value that no server can hold.
pub(crate) fn check<'a>(name: &str, mut parts: impl Iterator<Item = &'a str>, value: &str) -> Result<()> {
    let is_word =
        |part: &str| (1..64).contains(&part.len()) && part.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
    if !parts.all(is_word) {
        return Err(Error::new(Code::InvalidConfig, "a setting's name isn't one that the server has")
            .help("use letters, digits and `_`"));
    }
    if value.contains('\0') {
        return Err(refused(name, "its value holds a NUL character; remove that"));
    }
    Ok(())
}

/// A setting that lazysql refuses.
pub(crate) fn refused(name: &str, help: &str) -> Error {
    Error::new(Code::InvalidConfig, format!("the connection's setting `{}` is refused", text::excerpt(name, 64)))
        .help(help)
}

/// A setting that the server refused.
pub(crate) fn rejected(name: &str, cause: &str) -> Error {
    Error::new(Code::ConnectionFailed, format!("the server refused the setting `{name}`: {cause}"))
        .help("correct it in the connection, or grant the login what it needs")
}
