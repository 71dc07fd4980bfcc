//! Accounts for every word of a query, since the server would run whatever else it found there.

use super::{split, tables};
use crate::classify::lex::{Kind, Tokens};
use crate::classify::{Verdict, grounds};

/// Refuses to call tokens a read if they hold a reserved word that queries don't use, a statement's start, or words in
/// a row that no query has.
pub(super) fn account_for(tokens: Tokens<'_>, start: usize, verdict: &mut Verdict<'_>) {
    let vocabulary = verdict.grammar.vocabulary();
    // How many operands stand in a row: an expression, its alias, and nothing more.
    let mut run = 0;
    for at in start..tokens.len() {
        let before = at.wrapping_sub(1);
        let entry = vocabulary.entry(tokens, at);
        let is_word = tokens.kind(at) == Kind::Word;
        let is_understood = match tokens.kind(at) {
            Kind::Word if entry.is_reserved => {
                tables::QUERY_WORDS.iter().any(|word| tokens.is(at, word))
                    || tokens.has(before, "row|rows fetch first|next")
                    || tokens.is(at, "merge") && tokens.is_any(at + 1, &["join", "union"])
                    || tokens.has(at, "use hint|plan")
                    || tokens.has(before, "(|, table hint (")
                    || tokens.is(at, "table") && tokens.is(0, "declare")
            }
            Kind::Word => !split::starts(tokens, at) && !tokens.is(at + 1, ":") || tokens.is_any(before, &["(", ","]),
            // Where a number ends and a word begins is too subtle to rely on.
            Kind::Number => tokens.kind(at + 1) != Kind::Word || tokens.span(at).end < tokens.span(at + 1).start,
            Kind::Open | Kind::Close => tokens.partner(at).is_some(),
            Kind::Symbol if !tokens.text(at).is_ascii() => {
                let is_amount = tokens.kind(at + 1) == Kind::Number && tokens.span(at).end == tokens.span(at + 1).start;
                is_amount && ["£", "€", "¥"].contains(&tokens.text(at))
            }
            _ => true,
        };
        run = match tokens.kind(at) {
            _ if is_word && entry.is_keyword || tokens.is(before, "top") => 0,
            Kind::Word | Kind::Quoted | Kind::String | Kind::Number | Kind::Variable | Kind::Parameter => run + 1,
            _ => 0,
        };
        // A column of OPENJSON has a name, a type and a path.
        if !is_understood || run > 2 + usize::from(tokens.kind(at) == Kind::String) {
            return verdict.add(&grounds::NOT_UNDERSTOOD, tokens.slice(at..at + 1));
        }
    }
}

/// A hint that takes or keeps locks. Hints may be separated by spaces alone.
pub(super) fn judge_hint(tokens: Tokens<'_>, at: usize, verdict: &mut Verdict<'_>) {
    let before = at.wrapping_sub(1);
    if !tokens.is_any(before, &["select", "as", ".", "level", "by", "where"]) && tokens.kind(at + 1) != Kind::Dot {
        verdict.add(&grounds::LOCK, tokens.slice(at..at + 1));
    }
}

/// A table with hints but no WITH, a method of a built-in type, or one of the constructs that look like calls.
pub(super) fn is_syntax(tokens: Tokens<'_>, at: usize) -> bool {
    let is_construct = tokens.has(at.wrapping_sub(1), "where|and match")
        || tokens.has(at.wrapping_sub(2), "{ fn")
        || tokens.has(at.wrapping_sub(1), "table hint");
    let has_hints = tokens.is_any(at + 2, tables::HINTS) && tokens.is_any(at + 3, &[")", ","]);
    has_hints && tokens.is_any(tokens.path_start(at).wrapping_sub(1), &["from", "join", ","])
        || is_method(tokens, at)
        || is_construct
}

/// `column.value(…)` is written like `schema.function(…)`, so this goes by the name.
pub(super) fn is_method(tokens: Tokens<'_>, at: usize) -> bool {
    let is_xml = tokens.is_any(at, tables::XML_METHODS) && tokens.kind(at + 2) == Kind::String;
    tokens.kind(at.wrapping_sub(1)) == Kind::Dot
        && !matches!(&*tokens.folded(at.wrapping_sub(2)), "dbo" | ".")
        && (is_xml || tables::METHODS.split_ascii_whitespace().any(|method| tokens.is(at, method)))
}
