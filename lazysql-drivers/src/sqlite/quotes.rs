//! Keeps a mistyped `"column"` from becoming a string.
//!
//! SQLite's switch for this would also break the views and triggers of old schemas that rely on it. So the switch stays
//! on, and a copy of the statement is compiled first, in backticks, which only ever quote names. The copy never runs.

/// The statement with backticks for its double quotes, or `None` if it has none.
pub(super) fn in_backticks(sql: &str) -> Option<String> {
    if !sql.contains('"') {
        return None;
    }
    let mut copy = String::with_capacity(sql.len());
    let mut rest = sql;
    while let Some(start) = rest.find(['"', '\'', '`', '[', '-', '/']) {
        copy.push_str(&rest[..start]);
        rest = &rest[start..];
        let end = token_end(rest);
        match rest[..end].strip_prefix('"').and_then(|token| token.strip_suffix('"')) {
            Some(name) => copy.extend(["`", &name.replace("\"\"", "\"").replace('`', "``"), "`"]),
            None => copy.push_str(&rest[..end]),
        }
        rest = &rest[end..];
    }
    copy.push_str(rest);
    (copy != sql).then_some(copy)
}

/// The length of the quoted text, comment or operator that `text` starts with.
fn token_end(text: &str) -> usize {
    let past = |from: usize, closer: &str| text[from..].find(closer).map_or(text.len(), |at| from + at + closer.len());
    match text.as_bytes() {
        [b'-', b'-', ..] => past(2, "\n"),
        [b'/', b'*', ..] => past(2, "*/"),
        [b'[', ..] => past(1, "]"),
        [b'"' | b'\'' | b'`', ..] => {
            let quote = &text[..1];
            let mut end = past(1, quote);
            while text[end..].starts_with(quote) {
                end = past(end + 1, quote);
            }
            end
        }
        _ => 1,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_double_quoted_names_change() {
        let copy = in_backticks(r#"SELECT "a""b`", 1-"é", '"x''"', ["] /* " */ -- ""#);
        assert_eq!(copy.unwrap(), r#"SELECT `a"b```, 1-`é`, '"x''"', ["] /* " */ -- ""#);
        assert_eq!(in_backticks(r#"SELECT '{"a":1}', ""#), None);
    }
}
