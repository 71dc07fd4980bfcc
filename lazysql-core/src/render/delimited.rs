//! Cells of CSV and TSV. Both end up in spreadsheets, which must not run text as a formula.

use super::bare;
use crate::value::Value;

fn is_formula(text: &str) -> bool {
    text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

/// Text that could be a formula gets an apostrophe first, and so does text that already looks guarded.
pub(super) fn csv(value: &Value<'_>, out: &mut String) {
    let Value::Text(text) = value else { return plain(value, out) };
    let guard = if is_formula(text.trim_start_matches('\'')) { "'" } else { "" };
    // Some locales' spreadsheets split at semicolons.
    let is_special = |byte: &u8| matches!(byte, b',' | b'"' | b'\n' | b'\r' | b';' | b'\t');
    if text.is_empty() || text.as_bytes().iter().any(is_special) {
        out.extend(["\"", guard, &text.replace('"', "\"\""), "\""]);
    } else {
        out.push_str(guard);
        out.push_str(text);
    }
}

/// A backslash before any other character stands for that character, so the guard loses nothing.
pub(super) fn tsv(value: &Value<'_>, out: &mut String) {
    match value {
        Value::Null => out.push_str("\\N"),
        Value::Text(text) => {
            // A spreadsheet would take a leading quote as the start of a quoted field.
            if (is_formula(text) || text.starts_with('"')) && !text.starts_with(['\t', '\n', '\r']) {
                out.push('\\');
            }
            for c in text.chars() {
                match c {
                    '\\' => out.push_str("\\\\"),
                    '\t' => out.push_str("\\t"),
                    '\n' => out.push_str("\\n"),
                    '\r' => out.push_str("\\r"),
                    c => out.push(c),
                }
            }
        }
        other => plain(other, out),
    }
}

fn plain(value: &Value<'_>, out: &mut String) {
    match value {
        Value::Int(number) => out.push_str(itoa::Buffer::new().format(*number)),
        other => out.push_str(&bare(other)),
    }
}
