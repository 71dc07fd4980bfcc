//! Decides whether a statement that names a table of passwords can show them.

use super::lex::{Kind, Tokens};
use super::{Secret, Vocabulary};

pub(crate) fn find(vocabulary: &Vocabulary, schema: Option<&str>, table: &str) -> Option<&'static Secret> {
    let mut secrets = vocabulary.tables.secrets.iter();
    secrets.find(|secret| secret.table == table && secret.schema.is_none_or(|own| Some(own) == schema))
}

/// Whether the table at `at` is used in any way but through columns that are named and harmless.
pub(crate) fn is_exposed(vocabulary: &Vocabulary, tokens: Tokens<'_>, at: usize, secret: &Secret) -> bool {
    let describes = tokens.is_any(0, &["show", "describe", "desc"]) && (0..at).all(|n| !tokens.is(n, "select"));
    if tokens.kind(at + 1) == Kind::Dot || describes {
        return false;
    }
    let alias = at + 1 + usize::from(tokens.is(at + 1, "as"));
    let has_alias =
        tokens.is_name(alias) && !vocabulary.entry(tokens, alias).is_reserved || tokens.kind(alias) == Kind::Quoted;
    let row = tokens.folded(if has_alias { alias } else { at });
    if has_alias && tokens.kind(alias + 1) == Kind::Open || tokens.is_any(0, &["copy", "handler"]) {
        return true;
    }
    let has_row_values = vocabulary.tables.attribute_calls;
    (0..tokens.len()).any(|other| {
        let before = other.wrapping_sub(1);
        let is_of_row = || tokens.kind(before) == Kind::Dot && tokens.folded(other.wrapping_sub(2)) == row;
        if tokens.is(other, "*") {
            // Not `count(*)`, a product, or the columns of another table.
            return !tokens.is(before, "(") && (tokens.kind(before) != Kind::Dot || is_of_row());
        }
        if tokens.kind(other) == Kind::Close {
            // `(a JOIN b) j` gives the columns new names, and makes a row of them.
            let open = tokens.partner(other).unwrap_or(other);
            let is_join = (open..other).contains(&at) && !tokens.is(open + 1, "select");
            let is_aliased = tokens.is(other + 1, "as")
                || tokens.is_name(other + 1) && !vocabulary.entry(tokens, other + 1).is_reserved;
            return is_join && is_aliased;
        }
        if !tokens.is_name(other) {
            return false;
        }
        let name = tokens.folded(other);
        let is_declared = other == at || other == alias || tokens.is_any(before, &["from", "join", "as"]);
        let is_whole_row = name == row && !is_declared && tokens.kind(other + 1) != Kind::Dot;
        let is_row_call = || is_of_row() && name != "oid" && vocabulary.entry(tokens, other).is_harmless;
        secret.columns.contains(&&*name) && !tokens.is(before, "as")
            || tokens.is_any(other, &["table", "natural"])
            || has_row_values && (is_whole_row || is_row_call())
    })
}
