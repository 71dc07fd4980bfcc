//! How a text file was saved.

use std::path::Path;

use crate::error::{Code, Error};
use crate::text;

/// A text's byte-order mark, if any, and the rest.
pub(super) fn split_mark(text: &str) -> (&str, &str) {
    text.split_at(if text.starts_with('\u{feff}') { 3 } else { 0 })
}

/// The line end that most of a text's lines have.
pub(super) fn line_end(text: &str) -> &'static str {
    if text.matches("\r\n").count() * 2 > text.matches('\n').count() { "\r\n" } else { "\n" }
}

/// Words a syntax error at a byte offset.
pub(super) fn malformed(path: &Path, text: &str, offset: usize, cause: &str) -> Error {
    let (mark, body) = split_mark(text);
    let (line, column) = text::line_and_column(body, offset.saturating_sub(mark.len()));
    Error::new(Code::InvalidConfig, format!("{}:{line}:{column}: {}", path.display(), cause.trim()))
        .help("the file was left alone; correct it and try again")
}
