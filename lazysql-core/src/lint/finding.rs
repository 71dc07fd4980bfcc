//! What the linter says of a place in a file.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr_iter, memrchr};

use crate::rules::{Found, Severity};

/// The most bytes of a line that an excerpt shows on either side of a finding, and of the finding itself.
pub(super) const CONTEXT_BYTES: usize = 160;
const EXCERPT_BYTES: usize = 400;

/// One harm at one place. Lines and columns count from 1, and columns count characters.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// The id of its rule.
    pub rule: &'static str,
    /// A warning or an error.
    pub severity: Severity,
    /// Where it starts.
    pub line: usize,
    /// Where it starts in that line.
    pub column: usize,
    /// Where it ends.
    pub end_line: usize,
    /// The column after its end.
    pub end_column: usize,
    /// What goes wrong.
    pub message: String,
    /// The safe way to write it.
    pub help: Cow<'static, str>,
    /// The text around its start.
    pub excerpt: Excerpt,
}

/// A few lines of a file, from the line on which a finding starts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Excerpt {
    /// The lines. A very long one is cut.
    pub text: String,
    /// The bytes of `text` that the finding is about.
    pub marked: Range<usize>,
}

/// A place in a text, which only moves forward so that locating every finding takes one pass.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub offset: usize,
    line: usize,
    column: usize,
}

impl Position {
    pub const START: Self = Self { offset: 0, line: 1, column: 1 };

    pub fn advance(&mut self, text: &str, offset: usize) {
        let mut passed = text.get(self.offset..offset).unwrap_or_default();
        self.offset += passed.len();
        if let Some(last) = memrchr(b'\n', passed.as_bytes()) {
            self.line += memchr_iter(b'\n', passed.as_bytes()).count();
            (self.column, passed) = (1, &passed[last + 1..]);
        }
        self.column += passed.chars().count();
    }

    pub fn locate(&mut self, text: &str, found: Found, severity: Severity) -> Finding {
        self.advance(text, found.span.start);
        let mut end = *self;
        end.advance(text, found.span.end);
        Finding {
            rule: found.rule.id,
            severity,
            line: self.line,
            column: self.column,
            end_line: end.line,
            end_column: end.column,
            message: found.message,
            help: found.help.unwrap_or(found.rule.help.into()),
            excerpt: excerpt(text, self.offset..end.offset),
        }
    }
}

fn excerpt(text: &str, span: Range<usize>) -> Excerpt {
    let bytes = text.as_bytes();
    let earliest = text.ceil_char_boundary(span.start.saturating_sub(CONTEXT_BYTES));
    let start = memrchr(b'\n', &bytes[earliest..span.start]).map_or(earliest, |newline| earliest + newline + 1);
    let marked_end = text.floor_char_boundary(span.end.min(span.start + EXCERPT_BYTES));
    let latest = text.floor_char_boundary(marked_end + CONTEXT_BYTES);
    let end = memchr(b'\n', &bytes[marked_end..latest]).map_or(latest, |newline| marked_end + newline);
    let text = text[start..end].trim_end_matches(['\r', '\n']);
    Excerpt { marked: (span.start - start).min(text.len())..(marked_end - start).min(text.len()), text: text.into() }
}
