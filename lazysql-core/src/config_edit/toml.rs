//! Edits TOML so that only the edited lines change.
//!
//! `toml_edit` keeps comments, but prints no byte-order mark, only LF, always a final newline, one spelling of each
//! key, and dotted keys regrouped. So its output is used only to learn which lines an edit touched.

use std::path::Path;

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};
use toml_edit::DocumentMut;

use super::layout::{line_end, malformed, split_mark};
use crate::error::Result;

/// A TOML document and the text that it came from.
///
/// ```
/// # use lazysql_core::config_edit::TomlText;
/// let mut toml = TomlText::parse("config.toml".as_ref(), "\u{feff}a = 1 # one\r\nb = 2")?;
/// toml.document["c"] = 3.into();
/// assert_eq!(toml.text(), "\u{feff}a = 1 # one\r\nb = 2\r\nc = 3");
/// # Ok::<(), lazysql_core::Error>(())
/// ```
pub struct TomlText<'a> {
    /// The document, to edit.
    pub document: DocumentMut,
    mark: &'a str,
    original: &'a str,
    printed: String,
}

impl<'a> TomlText<'a> {
    /// Parses the text of the file at `path`. An error gives the place, never the line, which may hold a password.
    pub fn parse(path: &Path, text: &'a str) -> Result<Self> {
        let (mark, original) = split_mark(text);
        let document: DocumentMut = original.parse().map_err(|cause: toml_edit::TomlError| {
            malformed(path, original, cause.span().map_or(0, |span| span.start), cause.message())
        })?;
        Ok(Self { printed: document.to_string(), document, mark, original })
    }

    /// The original text with the edits made. New lines end as most of the file's do.
    pub fn text(&self) -> String {
        let edited = self.document.to_string();
        let merged = carry_over(self.original, &self.printed, &edited);
        let is_faithful =
            merged.parse::<DocumentMut>().is_ok_and(|merged| merged.to_string().lines().eq(edited.lines()));
        // Only an edit among regrouped dotted keys fails the check. Those then stay regrouped.
        let text = if is_faithful { merged } else { carry_over(self.original, self.original, &edited) };
        format!("{}{text}", self.mark)
    }
}

/// Makes in `original` the changes of lines that lead from `before` to `after`.
pub(super) fn carry_over(original: &str, before: &str, after: &str) -> String {
    let end = line_end(original);
    let unended = !original.is_empty() && !original.ends_with('\n');
    let ended = format!("{original}{}", if unended { end } else { "" });
    let own: Vec<_> = ended.split_inclusive('\n').collect();
    let (before, after): (Vec<_>, Vec<_>) = (before.lines().collect(), after.lines().collect());
    let mut place = vec![own.len(); before.len() + 1];
    for op in changes(&before, &ended.lines().collect::<Vec<_>>()) {
        for (nth, line) in op.old_range().enumerate() {
            place[line] = op.new_range().end.min(op.new_range().start + nth);
        }
    }
    let (mut text, mut copied) = (String::new(), 0);
    for op in changes(&before, &after).iter().filter(|op| op.tag() != DiffTag::Equal) {
        let start = place[op.old_range().start].max(copied);
        text.extend(own[copied..start].iter().copied());
        copied = own.len().min(start + op.old_range().len());
        // A changed line keeps its own end.
        let ends = own[start..copied].iter().map(|line| line_end(line)).chain(std::iter::repeat(end));
        text.extend(after[op.new_range()].iter().zip(ends).flat_map(|(line, end)| [line, end]));
    }
    text.extend(own[copied..].iter().copied());
    if unended && let Some(rest) = text.strip_suffix('\n') {
        text.truncate(rest.strip_suffix('\r').unwrap_or(rest).len());
    }
    text
}

fn changes(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    capture_diff_slices(Algorithm::Myers, old, new)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_that_toml_edit_would_print_otherwise_are_kept() {
        let original = "a.x = 1\nb = 2\r\na.y = 3\n[t.one]\n[ \"t\" . two ]\nk = 1 # old\n";
        let mut toml = TomlText::parse("f".as_ref(), original).unwrap();
        assert_eq!(toml.text(), original);
        toml.document["t"]["two"]["k"] = 2.into();
        assert_eq!(toml.text(), original.replace("1 # old", "2"));
    }

    #[test]
    fn a_syntax_error_gives_the_place_and_not_the_line() {
        let error = TomlText::parse("f".as_ref(), "\u{feff}a = 1\npassword = hunter2").err().unwrap();
        assert!(error.message.starts_with("f:2:12: ") && !error.message.contains("hunter2"), "{error}");
    }
}
