//! libpq's `key=value` strings.

use lazysql_core::Result;

use super::url::FORM;
use crate::drive::has_drive;
use crate::server_url::{Given, invalid};

/// Whether the text starts with one of libpq's keys. SQL Server's strings look alike, with `;` between their pairs.
pub(super) fn recognizes(text: &str) -> bool {
    let Some((key, rest)) = text.split_once('=') else { return false };
    let is_key = |key: &str| key.bytes().all(|b| b.is_ascii_lowercase() || b == b'_') && Given::new(&FORM).knows(key);
    let rest = rest.trim_start();
    let first_value = rest.split(char::is_whitespace).next().unwrap_or_default();
    is_key(key.trim_end()) && (rest.starts_with('\'') || !first_value.contains(';'))
}

pub(super) fn read(text: &str) -> Result<Given> {
    let (mut given, mut rest) = (Given::new(&FORM), text.trim_start());
    while !rest.is_empty() {
        let (key, after) = split_key(rest).ok_or_else(|| {
            invalid("a word of the connection string has no `=`")
                .help("put a value that holds spaces in single quotes, as in password='two words'")
        })?;
        let start = after.trim_start();
        // libpq would take the next pair for the value that was left out.
        let is_left_out = start.len() < after.len() && split_key(start).is_some_and(|(next, _)| given.knows(next));
        let (value, after) = if is_left_out { (String::new(), start) } else { split_value(key, start)? };
        given.add(key, &value)?;
        rest = after.trim_start();
    }
    Ok(given)
}

fn split_key(text: &str) -> Option<(&str, &str)> {
    let (key, rest) = text.split_once('=')?;
    Some((key.trim_end(), rest)).filter(|(key, _)| !key.contains(char::is_whitespace))
}

fn split_value<'a>(key: &str, text: &'a str) -> Result<(String, &'a str)> {
    let (is_quoted, text) = text.strip_prefix('\'').map_or((false, text), |rest| (true, rest));
    let is_windows_path = key != "password" && has_drive(text);
    let (mut value, mut chars) = (String::new(), text.chars());
    while let Some(c) = chars.next() {
        match c {
            '\\' if is_windows_path && !chars.as_str().starts_with(['\\', '\'', ' ']) => value.push(c),
            '\\' => value.extend(chars.next()),
            '\'' if is_quoted => return Ok((value, chars.as_str())),
            c if !is_quoted && c.is_ascii_whitespace() => break,
            c => value.push(c),
        }
    }
    if is_quoted {
        return Err(invalid("a quote in the connection string is never closed").help(r"write a quote in a value as \'"));
    }
    Ok((value, chars.as_str()))
}
