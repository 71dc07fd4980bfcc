//! Cells of a Markdown table.

use std::fmt::Write;

use super::bare;
use crate::value::Value;

/// Escapes whatever would become markup, so that `*NULL*` and `<br>` can only be ours.
pub(super) fn cell(value: &Value<'_>, out: &mut String) {
    if *value == Value::Null {
        return out.push_str("*NULL*");
    }
    let text = bare(value);
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        match c {
            '\n' => out.push_str("<br>"),
            // Inside a word, an underscore is no emphasis.
            '_' if before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric) => out.push(c),
            '&' if after.starts_with(' ') => out.push(c),
            '\\' | '|' | '*' | '_' | '`' | '<' | '[' | '~' | '&' => out.extend(['\\', c]),
            // A table trims the spaces around a cell.
            c if c.is_control() || c == ' ' && (before.is_empty() || after.is_empty()) => {
                let _ = write!(out, "&#{};", u32::from(c));
            }
            c => out.push(c),
        }
    }
}
