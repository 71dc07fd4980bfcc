//! What is plainly broken in a statement of any kind.

use super::cursor::Cursor;
use super::{Malformed, Read, Syntax, word};
use crate::classify::Grammar;
use crate::classify::lex::{Kind, Tokens};
use crate::rules::Trait;
use crate::text::{excerpt, nearest};

pub(super) fn check(grammar: &dyn Grammar, syntax: &Syntax<'_>) -> Read<()> {
    let (tokens, profile) = (syntax.tokens, grammar.profile());
    let fault = |at, cause: &str| Err(Malformed { span: tokens.span(at), cause: cause.into() });
    verb(grammar, syntax)?;
    for at in 0..tokens.len() {
        match (tokens.kind(at), tokens.kind(at + 1)) {
            (Kind::Open, _) if tokens.partner(at).is_none() => return fault(at, "this parenthesis is never closed"),
            (Kind::Close, _) if tokens.partner(at).is_none() => return fault(at, "this parenthesis closes nothing"),
            (Kind::Comma, Kind::Close) if profile.has(Trait::ListedActions) => {}
            (Kind::Comma, Kind::Close | Kind::Comma | Kind::End) => return fault(at, "nothing follows this comma"),
            (Kind::Comma, Kind::Word) if tokens.is_any(at + 1, &["from", "where"]) => {
                return fault(at, "nothing follows this comma");
            }
            _ => {}
        }
    }
    let end = Cursor { profile, tokens, at: tokens.len() };
    let last = tokens.len().saturating_sub(1);
    if tokens.is_any(last, &["where", "and", "or", "from", "=", "into"]) && !tokens.is(last.wrapping_sub(1), "as") {
        return Err(end.expected("more"));
    }
    match &*syntax.verb {
        "update" if syntax.changes.is_empty() && !tokens.is(1, "statistics") => Err(end.expected("SET")),
        "delete" if tokens.find(&["from"]).is_none() && !profile.has(Trait::Batches) => {
            Err(Cursor { at: 1, ..end }.expected("FROM"))
        }
        _ => Ok(()),
    }
}

fn verb(grammar: &dyn Grammar, syntax: &Syntax<'_>) -> Read<()> {
    let (tokens, vocabulary) = (syntax.tokens, grammar.vocabulary());
    let verbs = || [vocabulary.tables.verbs, grammar.profile().verbs].into_iter().flat_map(str::split_ascii_whitespace);
    // First in a batch, a procedure's name is enough to run it.
    let is_call = grammar.profile().has(Trait::Batches) && (syntax.verb.starts_with("sp_") || tokens.is(1, "."));
    if vocabulary.lookup(&syntax.verb).is_verb
        || tokens.kind(0) == Kind::Open
        || tokens.is(1, ":")
        || is_call
        || verbs().next().is_none()
        || verbs().any(|verb| verb == syntax.verb)
    {
        return Ok(());
    }
    let guess =
        nearest(&syntax.verb, verbs(), 1).first().map(|verb| format!("; did you mean {}?", verb.to_uppercase()));
    let cause = format!("no statement starts with `{}`{}", excerpt(tokens.text(0), 32), guess.unwrap_or_default());
    Err(Malformed { span: tokens.span(0), cause })
}

/// Where another statement starts within what was split off as one, because a semicolon is missing.
pub(crate) fn next_statement(tokens: Tokens<'_>) -> Option<usize> {
    let can_hold_one = match &*word(tokens, 0) {
        "create" => !tokens.has(1, "[unique] table|index|view|type|sequence|extension"),
        "alter" => !tokens.is(1, "table"),
        "set" => tokens.is(1, "statement"),
        "with" | "explain" | "describe" | "desc" | "analyze" | "prepare" | "grant" | "revoke" | "deny" | "show" => true,
        "if" | "while" | "case" | "loop" | "repeat" | "for" | "declare" | "do" => true,
        "begin" => tokens.is(1, "not"),
        _ => tokens.is(1, ":"),
    };
    if can_hold_one {
        return None;
    }
    // A parenthesis that is never closed hides nothing.
    let next = |&at: &usize| Some(tokens.partner(at).filter(|&close| close > at).unwrap_or(at) + 1);
    let mut outside = std::iter::successors(Some(0), next).skip(1).take_while(|&at| at < tokens.len());
    outside.find(|&at| {
        tokens.kind(at) == Kind::Word
            && match tokens.text(at).len() {
                4 => tokens.has(at, "drop table|view|schema|database|function|procedure") && tokens.is_name(at + 2),
                5 => tokens.has(at, "alter table"),
                6 if tokens.is(at, "create") => tokens.has(at + 1, "table|index|unique|view|or|function|type|trigger"),
                6 if tokens.is(at, "update") => tokens.is(at + 2, "set") && !tokens.is(at - 1, "on"),
                6 => {
                    tokens.is(at, "insert") && tokens.is(at + 1, "into")
                        || tokens.is(at, "delete") && tokens.is(at + 1, "from")
                }
                8 => tokens.has(at, "truncate table"),
                _ => false,
            }
    })
}
