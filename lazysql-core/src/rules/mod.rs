//! Warnings for the reviewer. A rule is one file, whose name is its id.

mod always_true_where;
mod drop;
mod hidden_effects;
mod no_where;
mod not_atomic;
mod truncate;

use crate::classify::lex::{Kind, Tokens};
use crate::classify::{Span, Verdict, Warning};

/// A rule reads a statement and its verdict, and reports each finding's message and place.
type Rule = fn(Tokens<'_>, &Verdict<'_>, &mut dyn FnMut(String, Span));

const RULES: &[(&str, Rule)] = &[
    ("no_where", no_where::check),
    ("always_true_where", always_true_where::check),
    ("drop", drop::check),
    ("truncate", truncate::check),
    ("not_atomic", not_atomic::check),
    ("hidden_effects", hidden_effects::check),
];

/// Runs every rule on a statement that isn't a read.
pub(crate) fn check(statement: Tokens<'_>, verdict: &mut Verdict<'_>) {
    let mut found = Vec::new();
    for (name, rule) in RULES {
        rule(statement, verdict, &mut |message, span| found.push(Warning { rule: (*name).into(), message, span }));
    }
    for warning in found {
        // Past this many, a reviewer has got the point.
        let same_rule = || verdict.warnings.iter().filter(|known| known.rule == warning.rule);
        if same_rule().count() < 32 && same_rule().all(|known| known.span.start != warning.span.start) {
            verdict.warnings.push(warning);
        }
    }
}

/// Each UPDATE and DELETE that a statement runs, from its verb to its end.
fn changes(statement: Tokens<'_>) -> impl Iterator<Item = Tokens<'_>> {
    let runs_now = !statement.is_any(0, &["create", "alter", "grant", "revoke", "deny", "prepare"]);
    let starts = (0..if runs_now { statement.len() } else { 0 }).filter(move |&at| {
        statement.is_any(at, &["update", "delete"])
            && (at == 0 || statement.is_any(at - 1, &["(", ")", ";", "analyze", "verbose", "begin", "atomic"]))
    });
    // Finding an end can read the whole statement, so the count is bounded.
    starts.take(64).filter_map(move |start| {
        let last = statement.level(start).take_while(|&at| statement.kind(at) != Kind::Semicolon).last()?;
        let change = statement.slice(start..statement.after(last));
        (change.is(0, "delete") && change.len() > 1 || change.find(&["set"]).is_some()).then_some(change)
    })
}
