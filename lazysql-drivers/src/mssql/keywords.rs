//! The `key=value;` strings of ADO.NET, ODBC and JDBC.

use lazysql_core::{Code, Error, Result};

/// The keys that name the server, as [`bare`] gives them.
pub(super) const SERVER: [&str; 7] =
    ["server", "datasource", "address", "addr", "networkaddress", "servername", "host"];

/// A key without its case, spaces and punctuation.
pub(super) fn bare(key: &str) -> String {
    key.replace([' ', '_', '-'], "").trim().to_ascii_lowercase()
}

/// Whether `text` is such a string, and not one for another engine.
pub(super) fn is_connection_string(text: &str) -> bool {
    let pairs = || text.split(';').filter_map(|pair| pair.split_once('='));
    let is_foreign = pairs().any(|(key, value)| {
        let value = value.trim().to_ascii_lowercase();
        match &*bare(key) {
            "driver" => !["sql server", "sql native", "tds", "msodbcsql"].iter().any(|name| value.contains(name)),
            "port" => value == "3306" || value == "5432",
            "datasource" => [".db", ".sqlite", ".sqlite3", ":memory:"].iter().any(|end| value.ends_with(end)),
            _ => false,
        }
    });
    !is_foreign && pairs().any(|(key, _)| SERVER[..5].contains(&&*bare(key)))
}

/// The pairs in order. A value may stand in braces or quotes, where the closing mark is doubled.
pub(super) fn split(mut rest: &str) -> Result<Vec<(String, String)>> {
    let mut pairs = Vec::new();
    loop {
        rest = rest.trim_start_matches(|c: char| c == ';' || c.is_whitespace());
        if rest.is_empty() {
            return Ok(pairs);
        }
        let Some((key, after)) = rest.split_once('=').filter(|(key, _)| !key.contains(';')) else {
            return Err(Error::new(Code::InvalidUrl, "a part of the connection string isn't `key=value`")
                .help("put a password that holds a semicolon in braces, as in PWD={a;b}"));
        };
        let after = after.trim_start();
        let (value, after) = quoted(after).unwrap_or_else(|| {
            let (value, after) = after.split_once(';').unwrap_or((after, ""));
            (value.trim_end().to_owned(), after)
        });
        pairs.push((key.trim().to_owned(), value));
        rest = after;
    }
}

fn quoted(text: &str) -> Option<(String, &str)> {
    let close = match text.chars().next()? {
        '{' => '}',
        quote @ ('"' | '\'') => quote,
        _ => return None,
    };
    let (mut value, mut rest) = (String::new(), &text[1..]);
    loop {
        let (part, after) = rest.split_once(close)?;
        value.push_str(part);
        let Some(after) = after.strip_prefix(close) else {
            let after = after.trim_start();
            return (after.is_empty() || after.starts_with(';')).then_some((value, after));
        };
        value.push(close);
        rest = after;
    }
}
