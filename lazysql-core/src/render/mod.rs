//! Turns a response into the text that its caller gets.

mod delimited;
mod fit;
mod json;
mod lines;
mod markdown;
mod table;
mod toon;

use std::borrow::Cow;
use std::collections::HashSet;
use std::str::FromStr;

pub(crate) use fit::cut_cell;
pub(crate) use lines::Lines;
pub use table::table;

use crate::error::{Code, Error};
use crate::response::{Cut, Response, ResultSet};
use crate::text;
use crate::value::{Column, Value};

/// The form of a payload.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Format {
    /// Compact JSON, with `status` first and `rows` last.
    #[default]
    Json,
    /// The same fields in Token-Oriented Object Notation.
    Toon,
    /// A Markdown table.
    Markdown,
    /// Tab-separated values with backslash escapes, where `\N` is NULL.
    Tsv,
    /// Comma-separated values, where NULL is nothing and empty text is `""`.
    Csv,
    /// A JSON object on each line.
    Jsonl,
    /// Aligned columns for a terminal.
    Table,
}

impl Format {
    /// Every format, by its name.
    pub const ALL: [(&'static str, Self); 7] = [
        ("json", Self::Json),
        ("toon", Self::Toon),
        ("markdown", Self::Markdown),
        ("tsv", Self::Tsv),
        ("csv", Self::Csv),
        ("jsonl", Self::Jsonl),
        ("table", Self::Table),
    ];
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let known = Self::ALL.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        known.map(|(_, format)| *format).ok_or_else(|| {
            Error::new(Code::InvalidArgument, format!("`{}` is not a format", text::excerpt(name, 40)))
                .help(format!("use one of {}", Self::ALL.map(|(name, _)| name).join(", ")))
        })
    }
}

impl Response {
    /// Sets [`Response::text`], first cutting whatever would take it past `max_chars`.
    #[must_use]
    pub fn rendered(mut self, format: Format, max_chars: usize) -> Self {
        self.text = fit::fit(&mut self, max_chars, |response| match format {
            _ if let Some(body) = &response.body => lines::news(response) + body,
            Format::Json => json::render(response),
            Format::Toon => toon::render(response),
            _ => lines::render(response, format),
        });
        self
    }

    /// Splits [`Response::text`] into the remarks before the rows and the rows alone, for a shell's two streams.
    /// JSON and TOON are one document, so they have no remarks.
    pub fn remarks_and_rows(&self, format: Format) -> (&str, &str) {
        match format {
            _ if self.body.is_some() => self.text.split_at_checked(lines::news(self).len()).unwrap_or(("", &self.text)),
            Format::Json | Format::Toon => ("", &self.text),
            _ => self.text.split_at_checked(lines::remarks(self, format).len()).unwrap_or((&self.text, "")),
        }
    }
}

/// Says what was cut from a result, and how to get the rest.
fn cut_note(result: &ResultSet) -> Option<String> {
    let shown = result.rows.len();
    let rows = result.more_rows.map(|cut| {
        let limit = match cut {
            Cut::Rows => "the row limit",
            Cut::Size => "the answer's size limit",
        };
        match result.paging {
            None => format!("Only {shown} rows are shown ({limit}); the statement itself ran in full."),
            Some(_) if shown == 0 => format!("No row fits within {limit}; send it alone, or select fewer columns."),
            Some(paging) => format!(
                "More rows follow ({limit}); repeat with offset {}.{}",
                paging.offset + shown as u64,
                if paging.is_ordered { "" } else { " Add an ORDER BY first: without one, pages have no stable order." }
            ),
        }
    });
    let cells = (!result.cut_cells.is_empty()).then(|| {
        format!("{} long cell(s) end in …[+N chars]; select a substring for the rest.", result.cut_cells.len())
    });
    rows.into_iter().chain(cells).reduce(|rows, cells| format!("{rows} {cells}"))
}

/// A key for each column, where rows are objects. A name's later twins get `_2`, `_3` and so on.
fn keys(columns: &[Column]) -> Vec<String> {
    let real: HashSet<&str> = columns.iter().map(|column| column.name.as_str()).collect();
    let mut used = HashSet::new();
    let key = |Column { name, .. }: &Column| {
        let twins = (2..).map(|n| format!("{name}_{n}")).filter(|key| !real.contains(key.as_str()));
        std::iter::once(name.clone()).chain(twins).find(|key| used.insert(key.clone())).unwrap_or_default()
    };
    columns.iter().map(key).collect()
}

/// The text of a value that isn't NULL, before any escaping.
fn bare<'a>(value: &'a Value<'_>) -> Cow<'a, str> {
    match value {
        Value::Null => "".into(),
        Value::Text(text) | Value::Decimal(text) => text.as_ref().into(),
        Value::Int(number) => number.to_string().into(),
        Value::Bytes(bytes) => format!("0x{}", hex::encode(bytes)).into(),
        Value::Bool(_) | Value::Float(_) => serde_json::to_string(&value.plain()).unwrap_or_default().into(),
    }
}

#[cfg(test)]
mod tests;
