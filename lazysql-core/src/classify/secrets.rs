//! Decides whether a statement that names a table of passwords can show them.

use super::calls::ends_operand;
use super::lex::{Kind, Tokens};
use super::{Secret, Vocabulary};

/// Words that can follow a table and are no alias, though not every engine reserves them.
const JOINS: &[&str] = &["join", "left", "right", "inner", "full", "cross", "natural"];

pub(crate) fn find(vocabulary: &Vocabulary, schema: Option<&str>, table: &str) -> Option<&'static Secret> {
    let mut secrets = vocabulary.tables.secrets.iter();
    secrets.find(|secret| secret.table == table && secret.schema.is_none_or(|own| Some(own) == schema))
}

/// Whether the table at `at` is used in any way but through columns that are named and harmless.
pub(crate) fn is_exposed(vocabulary: &Vocabulary, tokens: Tokens<'_>, at: usize, secret: &Secret) -> bool {
    let describes = || tokens.is_any(0, &["show", "describe", "desc"]) && (0..at).all(|n| !tokens.is(n, "select"));
    if tokens.kind(at + 1) == Kind::Dot || describes() {
        return false;
    }
    let alias_of = |table: usize| {
        let alias = table + 1 + usize::from(tokens.is(table + 1, "as"));
        let is_keyword = tokens.kind(alias) == Kind::Word
            && (vocabulary.entry(tokens, alias).is_reserved || tokens.is_any(alias, JOINS));
        (tokens.is_name(alias) && (!is_keyword || alias > table + 1)).then_some(alias)
    };
    // `ONLY (t) a` is the table too.
    let is_bracketed = tokens.is(tokens.path_start(at).wrapping_sub(1), "(") && tokens.is(at + 1, ")");
    let alias = alias_of(at + usize::from(is_bracketed));
    let renames_columns = alias.is_some_and(|alias| tokens.kind(alias + 1) == Kind::Open);
    if renames_columns || tokens.is_any(0, &["copy", "handler"]) {
        return true;
    }
    let rows = [tokens.folded(at), tokens.folded(alias.unwrap_or(at))];
    // Under an alias the table's own name is no row, so another mention is a table in its own right.
    let is_table_again = |other: usize| {
        let before = tokens.path_start(other).wrapping_sub(1);
        let is_listed = || tokens.is(before, ",") && alias_of(other) == Some(other + 1) && is_in_from(tokens, before);
        alias.is_some() || tokens.is(before, "from") && !tokens.is(other + 1, "::") || is_listed()
    };
    (0..tokens.len()).any(|other| {
        let before = other.wrapping_sub(1);
        let is_of_row = || tokens.kind(before) == Kind::Dot && rows.contains(&tokens.folded(other.wrapping_sub(2)));
        if tokens.is(other, "*") {
            // Not `count(*)`, a product, or the columns of another table.
            return !tokens.is(before, "(")
                && tokens.kind(other + 1) != Kind::Number
                && (tokens.kind(before) != Kind::Dot || is_of_row());
        }
        if let Some(open) = tokens.partner(other).filter(|&open| open < at && at < other) {
            // `(a JOIN b) j` can give the columns new names, and makes a row of them.
            let is_join = || tokens.inside(open).find(&["select"]).is_none() && !is_subquery_list(tokens, open);
            return alias_of(other).is_some() && is_join();
        }
        if !tokens.is_name(other) {
            return false;
        }
        let name = tokens.folded(other);
        let is_declared = || {
            tokens.is_any(before, &["as", "join"])
                || tokens.is_name(before) && ends_operand(vocabulary, tokens, before)
                || name == secret.table && is_table_again(other)
        };
        let is_whole_row =
            || other != at && rows.contains(&name) && tokens.kind(other + 1) != Kind::Dot && !is_declared();
        let is_row_call = || is_of_row() && name != "oid" && vocabulary.entry(tokens, other).is_harmless;
        secret.columns.contains(&&*name) && !tokens.is(before, "as")
            || tokens.is_any(other, &["table", "natural"])
            || vocabulary.tables.attribute_calls && (is_whole_row() || is_row_call())
    })
}

/// `((SELECT …) UNION (SELECT …))`.
fn is_subquery_list(tokens: Tokens<'_>, open: usize) -> bool {
    tokens.inside(open).find(&["union", "intersect", "except"]).is_some()
}

/// Whether the nearest clause that holds this token, within a short look back, is a FROM.
fn is_in_from(tokens: Tokens<'_>, at: usize) -> bool {
    let earlier = |&at: &usize| tokens.partner(at).unwrap_or(at).min(at).checked_sub(1);
    let mut level = std::iter::successors(Some(at), earlier).take(64);
    level
        .find(|&at| tokens.is_any(at, &["from", "select", "returning", "("]))
        .is_some_and(|clause| tokens.is(clause, "from") && !tokens.is_any(clause.wrapping_sub(1), &["distinct", "as"]))
}
