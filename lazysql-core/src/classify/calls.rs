//! Tells a call from the other things that put a name before a parenthesis.

use super::lex::{Kind, Tokens};
use super::{Grammar, Vocabulary};

/// Whether the token at `at` is the name of a function that is called. In doubt, it is.
pub(crate) fn is_call(grammar: &dyn Grammar, tokens: Tokens<'_>, at: usize) -> bool {
    if tokens.kind(at + 1) != Kind::Open || !tokens.is_name(at) {
        return false;
    }
    let vocabulary = grammar.vocabulary();
    let start = tokens.path_start(at);
    let before = start.wrapping_sub(1);
    // A type with a modifier, an alias with its columns, or the target of an INSERT.
    if tokens.is_any(before, &["::", "as", "into"]) && !is_label(tokens, before) || grammar.is_syntax(tokens, at) {
        return false;
    }
    if start < at {
        return true;
    }
    let is_pair = |&(first, second): &(&str, &str)| tokens.is(at, second) && tokens.is(before, first);
    let is_syntax = tokens.kind(at) == Kind::Word
        && (vocabulary.entry(tokens, at).is_reserved || vocabulary.tables.pairs.iter().any(is_pair));
    !(is_syntax || ends_operand(vocabulary, tokens, before) || names_a_cte(tokens, at))
}

/// Whether a call is to a built-in function that changes nothing, or to one that the hazard scan reports.
pub(crate) fn is_built_in(vocabulary: &Vocabulary, tokens: Tokens<'_>, at: usize) -> bool {
    let tables = vocabulary.tables;
    let entry = vocabulary.entry(tokens, at);
    let is_system = tokens.kind(at.wrapping_sub(1)) != Kind::Dot || {
        let schema = at.wrapping_sub(2);
        let name = if tokens.lexicon().folds_names { tokens.name(schema) } else { tokens.folded(schema) };
        tables.system_schemas.contains(&&*name)
    };
    let is_same_name = tokens.kind(at) != Kind::Quoted
        || (tables.quoted_built_ins || tokens.kind(at.wrapping_sub(1)) == Kind::Dot)
            && !(tokens.lexicon().folds_names && tokens.name(at) != tokens.folded(at));
    (entry.is_harmless || entry.is_volatile || entry.hazard.is_some()) && is_system && is_same_name
}

/// Whether the word at `at` is a column's label, which may be any keyword: `1 AS into`.
pub(super) fn is_label(tokens: Tokens<'_>, at: usize) -> bool {
    // In `1 AS as INTO t` the second AS is the label. More than two in a row are no SQL at all.
    tokens.is(at.wrapping_sub(1), "as") && !tokens.is(at.wrapping_sub(2), "as")
}

/// Whether no expression can start after this token, so that a name there is an alias or a keyword.
pub(super) fn ends_operand(vocabulary: &Vocabulary, tokens: Tokens<'_>, at: usize) -> bool {
    let before = at.wrapping_sub(1);
    match tokens.kind(at) {
        // In `{fn f()}` any name may stand for `fn`.
        _ if tokens.is_any(before, &["top", "{"]) => false,
        Kind::Close => {
            tokens.partner(at).is_some_and(|open| !tokens.is_any(open.wrapping_sub(1), &["on", "operator", "top"]))
        }
        Kind::Word => {
            let entry = vocabulary.entry(tokens, at);
            // `xmlroot(x, VERSION f())` is the one place where such a word leads an expression after a comma.
            let is_table =
                || !entry.is_reserved && tokens.is_any(before, &["from", "join", ","]) && !tokens.is(at, "version");
            !entry.is_keyword || entry.is_closer || is_table()
        }
        Kind::Member | Kind::Quoted | Kind::String | Kind::Number | Kind::Parameter | Kind::Variable => true,
        _ => tokens.is(at, "]"),
    }
}

/// `name (columns) AS (query)`. A function's list of columns, `f(x) AS (a int)`, never starts like a query.
pub(super) fn names_a_cte(tokens: Tokens<'_>, at: usize) -> bool {
    let after = tokens.after(at + 1);
    tokens.is(after, "as")
        && ["as [not] materialized (", "as ( select|with|table|(", "as ( values (|row", "as ( insert into"]
            .iter()
            .any(|phrase| tokens.has(after, phrase))
}
