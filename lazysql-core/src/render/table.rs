//! Aligned columns for a terminal.

use unicode_width::UnicodeWidthStr;

use super::bare;
use crate::text;
use crate::value::Value;

/// One long cell mustn't pad every other row.
const MAX_PADDED_WIDTH: usize = 60;

/// Lays rows out under their names. Hidden characters are spelled out, and text that could be misread is quoted.
pub fn table(names: &[&str], rows: &[Vec<Value<'_>>]) -> String {
    let header: Vec<_> = names.iter().map(|name| (text::visible_line(name).into_owned(), false)).collect();
    let body: Vec<Vec<_>> = rows.iter().map(|row| row.iter().map(cell).collect()).collect();
    let width = |column: usize| {
        let cells = body.iter().chain([&header]).filter_map(|row| row.get(column));
        cells.map(|(text, _)| text.width()).max().unwrap_or(0).min(MAX_PADDED_WIDTH)
    };
    let widths: Vec<_> = (0..names.len()).map(width).collect();
    let rule = widths.iter().map(|width| ("─".repeat(*width), false)).collect();
    let mut out = String::new();
    for row in [&header, &rule].into_iter().chain(&body) {
        let padded = row.iter().zip(&widths).map(|((text, is_number), width)| {
            let padding = " ".repeat(width.saturating_sub(text.width()));
            if *is_number { padding + text } else { format!("{text}{padding}") }
        });
        out.push_str(padded.collect::<Vec<_>>().join("  ").trim_end());
        out.push('\n');
    }
    out
}

fn cell(value: &Value<'_>) -> (String, bool) {
    match value {
        Value::Null => ("NULL".to_owned(), false),
        Value::Text(text) => {
            let is_ambiguous = text.is_empty() || text == "NULL" || text.trim() != text || text.starts_with('"');
            let needs_quotes = is_ambiguous || text.contains(['\n', '\r', '\t']) || text.contains("  ");
            let shown =
                if needs_quotes { serde_json::Value::from(text.as_ref()).to_string().into() } else { bare(value) };
            (text::visible_line(&shown).into_owned(), false)
        }
        other => (text::visible_line(&bare(other)).into_owned(), !matches!(other, Value::Bool(_) | Value::Bytes(_))),
    }
}
