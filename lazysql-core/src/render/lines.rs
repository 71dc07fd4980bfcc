//! The formats that give a row per line, after remarks on whatever rows can't say.

use serde_json::{Map, Value as Json};

use super::{Format, delimited, json, keys, markdown, table};
use crate::response::{Response, ResultSet};
use crate::text;
use crate::value::{Column, Value};

const JSON_END: &str = "]}";

/// Writes one result a line at a time, so that an export needs no more than a row.
pub(crate) struct Lines {
    format: Format,
    /// Each column's key, as JSON.
    keys: Vec<String>,
    is_first: bool,
}

impl Lines {
    /// Writes the header. `None` if the format needs every row first.
    pub(crate) fn start(format: Format, columns: &[Column], out: &mut String) -> Option<Self> {
        let mut lines = Self { format, keys: Vec::new(), is_first: true };
        let names: Vec<_> = columns.iter().map(|column| Value::Text(column.name.as_str().into())).collect();
        match format {
            Format::Toon | Format::Table => return None,
            Format::Json => {
                let result = ResultSet { columns: Some(columns.to_vec()), ..ResultSet::default() };
                let empty = json::render(&Response { results: vec![result], ..Response::default() });
                out.push_str(empty.strip_suffix(JSON_END)?);
            }
            Format::Jsonl => lines.keys = keys(columns).into_iter().map(|key| Json::from(key).to_string()).collect(),
            Format::Csv | Format::Tsv => lines.row(&names, out),
            Format::Markdown => {
                lines.row(&names, out);
                out.push_str(&"|-".repeat(columns.len()));
                out.push_str("|\n");
            }
        }
        Some(lines)
    }

    pub(crate) fn row(&mut self, row: &[Value<'_>], out: &mut String) {
        let (open, separator, close) = match self.format {
            Format::Csv => ("", ',', "\n"),
            Format::Tsv => ("", '\t', "\n"),
            Format::Markdown => ("|", '|', "|\n"),
            Format::Json => (if std::mem::take(&mut self.is_first) { "[" } else { ",\n[" }, ',', "]"),
            _ => ("{", ',', "}\n"),
        };
        out.push_str(open);
        for (column, value) in row.iter().enumerate() {
            if column > 0 {
                out.push(separator);
            }
            match self.format {
                Format::Csv => delimited::csv(value, out),
                Format::Tsv => delimited::tsv(value, out),
                Format::Markdown => markdown::cell(value, out),
                _ => {
                    out.extend(self.keys.get(column).into_iter().flat_map(|key| [key, ":"]));
                    out.push_str(&serde_json::to_string(&value.plain()).unwrap_or_default());
                }
            }
        }
        out.push_str(close);
    }

    /// Only a whole result is closed, so that no parser takes a broken one for whole.
    pub(crate) fn end(&self, out: &mut String) {
        if self.format == Format::Json {
            out.extend([JSON_END, "\n"]);
        }
    }
}

pub(super) fn render(response: &Response, format: Format) -> String {
    let mut out = remarks(response, format);
    let tables = response.results.iter().filter_map(|result| Some((result.columns.as_ref()?, &result.rows)));
    for (n, (columns, rows)) in tables.enumerate() {
        if n > 0 {
            out.push('\n');
        }
        match Lines::start(format, columns, &mut out) {
            Some(mut lines) => rows.iter().for_each(|row| lines.row(row, &mut out)),
            None => out.push_str(&table(&columns.iter().map(|c| c.name.as_str()).collect::<Vec<_>>(), rows)),
        }
    }
    out
}

/// The remarks before dense text, which has none unless there is something to tell.
pub(super) fn news(response: &Response) -> String {
    let is_quiet = response.finished_reviews.is_empty() && response.notices.is_empty();
    if is_quiet { String::new() } else { remarks(response, Format::Table) }
}

/// The JSON payload's other fields. A plain, whole result has none.
pub(super) fn remarks(response: &Response, format: Format) -> String {
    // Objects can't show the names of no rows, or twin names.
    let needs_names = |result: &ResultSet| {
        let Some(columns) = result.columns.as_ref().filter(|_| format == Format::Jsonl) else { return false };
        result.rows.is_empty() || keys(columns).iter().zip(columns).any(|(key, column)| *key != column.name)
    };
    let keep_names = response.results.iter().any(needs_names);
    let mut fields = json::fields(response, false);
    json::each_result(&mut fields, |result| {
        result.retain(|key, _| key != "types" && (keep_names || key != "columns"));
    });
    if fields
        .get("results")
        .and_then(Json::as_array)
        .is_some_and(|all| all.iter().all(|one| one.as_object().is_some_and(|one| one.len() == 1)))
    {
        fields.shift_remove("results");
    }
    let has_rows = response.results.iter().any(|result| result.columns.is_some());
    if fields.len() == 1 && has_rows {
        return String::new();
    }
    if format == Format::Jsonl {
        return format!("{}\n", Json::Object(fields));
    }
    let mut out = String::new();
    for (key, value) in &fields {
        for item in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
            let line = format!("{key}: {}", remark(item));
            match format {
                Format::Markdown => {
                    out.push_str("- ");
                    markdown::cell(&Value::Text(line.into()), &mut out);
                }
                Format::Csv => delimited::csv(&Value::Text(line.into()), &mut out),
                _ => out.push_str(&line),
            }
            out.push('\n');
        }
    }
    if has_rows {
        out.push('\n');
    }
    out
}

fn remark(value: &Json) -> String {
    let pairs = |fields: &Map<String, Json>| {
        fields.iter().map(|(key, value)| format!("{key} {}", remark(value))).collect::<Vec<_>>()
    };
    match value {
        Json::String(text) => text::visible_line(&text.replace("\r\n", "\\n").replace('\n', "\\n")).into_owned(),
        Json::Object(fields) => pairs(fields).join(", "),
        other => other.to_string(),
    }
}
