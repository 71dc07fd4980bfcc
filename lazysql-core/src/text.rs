//! Users' text as people must read it: positions, near misses and hidden characters.

use std::borrow::Cow;
use std::fmt::Write;

use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};
use unicode_width::UnicodeWidthChar;

/// The line and character, both from 1, of a byte offset.
pub fn line_and_column(text: &str, offset: usize) -> (usize, usize) {
    let before = &text[..text.floor_char_boundary(offset)];
    let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
    (before.matches('\n').count() + 1, before[line_start..].chars().count() + 1)
}

/// The byte offset of a line and a character, both from 1.
pub fn offset_of(text: &str, line: usize, column: usize) -> usize {
    let start: usize = text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
    text[start..].char_indices().nth(column.saturating_sub(1)).map_or(text.len(), |(at, _)| start + at)
}

/// Up to `most` of the `names` that `typo` most likely meant, best first.
pub fn nearest<'a>(typo: &str, names: impl IntoIterator<Item = &'a str>, most: usize) -> Vec<&'a str> {
    let typo = excerpt(typo, 128).to_lowercase();
    let mut scored: Vec<(f64, &str)> = names
        .into_iter()
        .map(|name| {
            let folded = name.to_lowercase();
            let score = strsim::normalized_damerau_levenshtein(&typo, &folded);
            let contained = typo.len().min(folded.len()) >= 3 && (folded.contains(&typo) || typo.contains(&folded));
            (if contained { 0.5 + score / 2.0 } else { score }, name)
        })
        .filter(|(score, _)| *score >= 0.5)
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    scored.dedup_by_key(|(_, name)| *name);
    scored.into_iter().take(most).map(|(_, name)| name).collect()
}

/// The first `chars` characters, with `…` if there were more.
pub fn excerpt(text: &str, chars: usize) -> Cow<'_, str> {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// `text` as one word of a shell command.
pub fn shell_word(text: &str) -> Cow<'_, str> {
    shlex::try_quote(text).unwrap_or_default()
}

/// The name under which a plain enum is serialised, such as `pending_review`.
pub fn name_of(variant: &impl serde::Serialize) -> String {
    serde_json::to_value(variant).ok().and_then(|name| name.as_str().map(str::to_owned)).unwrap_or_default()
}

/// Spells out every character that could steer a terminal or hide from a reader, except tabs and line ends.
pub fn visible(text: &str) -> Cow<'_, str> {
    reveal(text, |c, rest| matches!(c, '\n' | '\t') || c == '\r' && rest.starts_with('\n'))
}

/// Like [`visible`], for text that must stay on one line.
pub fn visible_line(text: &str) -> Cow<'_, str> {
    reveal(text, |_, _| false)
}

fn reveal(text: &str, keep: impl Fn(char, &str) -> bool) -> Cow<'_, str> {
    if !text.chars().any(is_hidden) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len() + 16);
    for (at, c) in text.char_indices() {
        if is_hidden(c) && !keep(c, &text[at + c.len_utf8()..]) {
            let _ = write!(shown, "<U+{:04X}>", u32::from(c));
        } else {
            shown.push(c);
        }
    }
    shown.into()
}

/// Whether a reader would miss this character, or take it for a plain space.
pub fn is_hidden(c: char) -> bool {
    use GeneralCategory::*;
    if c.is_ascii() {
        return c.is_ascii_control();
    }
    match c.general_category() {
        Control | Format | PrivateUse | Unassigned | LineSeparator | ParagraphSeparator | SpaceSeparator => true,
        // Marks are drawn on their neighbour, except these, which draw nothing.
        NonspacingMark => {
            matches!(c, '\u{34F}' | '\u{17B4}' | '\u{17B5}' | '\u{180B}'..='\u{180F}' | '\u{FE00}'..='\u{FE0F}')
                || c >= '\u{E0100}'
        }
        _ => matches!(c, '\u{115F}' | '\u{1160}' | '\u{2800}' | '\u{3164}' | '\u{FFA0}') || c.width().is_none(),
    }
}

/// A number of bytes, as people say it.
pub fn size(bytes: u64) -> String {
    match [(1e9, "GB"), (1e6, "MB"), (1e3, "kB")].into_iter().find(|(unit, _)| bytes as f64 >= *unit) {
        Some((unit, name)) => format!("{:.1} {name}", bytes as f64 / unit),
        None => format!("{bytes} bytes"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_characters_not_bytes() {
        assert_eq!(line_and_column("a\néé x", 7), (2, 4));
        assert_eq!(line_and_column("é", 99), (1, 2));
    }

    #[test]
    fn near_names_come_best_first_and_far_ones_not_at_all() {
        assert_eq!(nearest("raed_only", ["url", "read_only", "enabled"], 3), ["read_only"]);
        assert_eq!(nearest("ORDER", ["order_lines", "orders", "users"], 3), ["orders", "order_lines"]);
    }

    #[test]
    fn hidden_characters_are_spelled_out() {
        assert_eq!(
            visible("a\x1b[2K\r\u{202e}\u{200b}\u{3164}\r\n\té"),
            "a<U+001B>[2K<U+000D><U+202E><U+200B><U+3164>\r\n\té"
        );
        assert_eq!(visible_line("a\nb"), "a<U+000A>b");
    }
}
