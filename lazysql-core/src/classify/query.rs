//! Judges queries: `SELECT`, `VALUES`, `TABLE`, and `WITH` before any of them.

use super::calls::{is_built_in, is_call, is_label};
use super::lex::{Kind, Tokens};
use super::{Verdict, grounds};

const QUERIES: &[&str] = &["select", "values", "table", "("];
const CHANGES: &[&str] = &["insert", "update", "delete", "merge", "replace"];

/// Whether a statement starts like a query. A `WITH` may still lead to a write, which [`judge`] finds.
pub fn starts(statement: Tokens<'_>) -> bool {
    statement.is_any(0, QUERIES) || statement.is(0, "with")
}

/// Whether a statement starts like a query or like a change of rows, so that it has a plan.
pub fn has_plan(statement: Tokens<'_>) -> bool {
    starts(statement) || statement.is_any(0, CHANGES)
}

/// Gives every ground for which a query isn't a read.
pub fn judge(query: Tokens<'_>, verdict: &mut Verdict<'_>) {
    let first = (0..query.len()).find(|&at| query.kind(at) != Kind::Open).unwrap_or(0);
    if !starts(query.skip(first)) {
        verdict.write(query);
    }
    clauses(query, verdict);
}

/// Gives every such ground that lies in clauses and expressions, whatever they belong to.
pub fn clauses(query: Tokens<'_>, verdict: &mut Verdict<'_>) {
    for at in 0..query.len() {
        let before = at.wrapping_sub(1);
        let mut add = |ground, length| verdict.add(ground, query.slice(at..at + length));
        match query.kind(at) {
            Kind::Symbol if query.is(at, ":=") && query.kind(before) != Kind::Word && !is_named_argument(query, at) => {
                add(&grounds::VARIABLE, 1);
            }
            Kind::Word if query.is(at, "into") && !is_label(query, at) => add(&grounds::INTO, 2),
            Kind::Word if query.is(at, "for") => {
                if query.is_any(at + 1, &["update", "share"]) {
                    add(&grounds::LOCK, 2);
                } else if query.has(at + 1, "[no] key update|share") {
                    add(&grounds::LOCK, 3 + usize::from(query.is(at + 1, "no")));
                }
            }
            Kind::Word if query.is(at, "with") && matches!(query.kind(before), Kind::End | Kind::Open) => {
                match after_ctes(query, at) {
                    Some(verb) if query.is_any(verb, QUERIES) => {}
                    Some(verb) if query.is_any(verb, CHANGES) => {
                        verdict.add(&grounds::CHANGES_DATA, query.slice(verb..verb + 1));
                    }
                    _ => add(&grounds::NOT_UNDERSTOOD, 2),
                }
            }
            Kind::Word if query.kind(before) == Kind::Open && query.is_any(at, CHANGES) => {
                let is_cte = query.is_any(at.wrapping_sub(2), &["as", "materialized"]);
                if is_cte && query.kind(at + 1) != Kind::Open {
                    add(&grounds::CHANGES_DATA, 1);
                }
            }
            _ => {}
        }
    }
    calls(query, verdict);
}

/// `f("a" := 1)`, unlike `@"a" := 1`.
fn is_named_argument(tokens: Tokens<'_>, at: usize) -> bool {
    tokens.kind(at.wrapping_sub(1)) == Kind::Quoted && tokens.is_any(at.wrapping_sub(2), &["(", ","])
}

/// Reports each call of a function that isn't built in.
pub fn calls(tokens: Tokens<'_>, verdict: &mut Verdict<'_>) {
    let grammar = verdict.grammar;
    for at in (0..tokens.len()).filter(|&at| is_call(grammar, tokens, at)) {
        if !is_built_in(grammar.vocabulary(), tokens, at) {
            verdict.add(&grounds::UNKNOWN_FUNCTION, tokens.slice(tokens.path_start(at)..at + 1));
        }
        // Only a relation that is named outright can be looked up in the catalog.
        let is_named = || {
            let is_literal = ["' ,", "' :: regclass ,"].iter().any(|argument| tokens.has(at + 2, argument));
            is_literal && !tokens.value(at + 2).trim_start().starts_with(|c: char| c.is_ascii_digit())
        };
        if grammar.vocabulary().entry(tokens, at).reads_relation && !is_named() {
            verdict.add(&grounds::RUNS_CODE, tokens.slice(at..at + 1));
        }
    }
}

/// Where the statement starts that the `WITH` at `with` leads to. `None` if the CTEs aren't well formed.
pub fn after_ctes(tokens: Tokens<'_>, with: usize) -> Option<usize> {
    let is_recursive = tokens.is(with + 1, "recursive") && !tokens.is_any(with + 2, &["as", "("]);
    let mut at = with + 1 + usize::from(is_recursive);
    loop {
        let is_namespaces = tokens.is(at, "xmlnamespaces");
        at += 1;
        if tokens.kind(at) == Kind::Open {
            at = tokens.after(at);
        }
        if tokens.has(at, "as [not] [materialized] (") {
            at = tokens.after((at..).find(|&open| tokens.kind(open) == Kind::Open)?);
        } else if !is_namespaces {
            return None;
        }
        for (clause, last) in [("search", &["set"][..]), ("cycle", &["using", "restrict"][..])] {
            if tokens.is(at, clause) {
                let end = tokens.level(at).find(|&end| tokens.is_any(end, last))?;
                at = end + if tokens.is(end, "restrict") { 1 } else { 2 };
            }
        }
        if tokens.kind(at) != Kind::Comma {
            return Some(at);
        }
        at += 1;
    }
}
