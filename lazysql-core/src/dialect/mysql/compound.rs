//! Where a statement ends when it can hold others: routines, triggers, events and MariaDB's anonymous blocks.

use crate::classify::lex::{Kind, Tokens};

const CONSTRUCTS: &[&str] = &["if", "case", "loop", "while", "repeat", "for"];

/// Whether this is a compound statement that runs at once.
pub(super) fn is_block(statement: Tokens<'_>) -> bool {
    statement.has(0, "begin not atomic") || statement.is_any(0, CONSTRUCTS) || statement.is(1, ":")
}

/// Whether this stores a routine, a trigger or an event.
pub(super) fn defines_routine(statement: Tokens<'_>) -> bool {
    let start = usize::from(statement.kind(0) == Kind::CommentStart);
    let is_object = |at| statement.is_any(at, &["procedure", "function", "trigger", "event", "table", "view", "index"]);
    statement.is_any(start, &["create", "alter"])
        && (start..start + 20)
            .find(|&at| is_object(at) || statement.kind(at) == Kind::Semicolon)
            .is_some_and(|at| statement.is_any(at, &["procedure", "function", "trigger", "event"]))
}

pub(super) fn length(rest: Tokens<'_>) -> usize {
    let mut has_body = defines_routine(rest) || is_block(rest);
    let mut open = Vec::new();
    let mut in_comment = false;
    let mut parentheses = 0_usize;
    for at in 0..rest.len() {
        match rest.kind(at) {
            Kind::Semicolon if open.is_empty() && !in_comment => return at,
            Kind::CommentStart | Kind::CommentEnd => in_comment = rest.kind(at) == Kind::CommentStart,
            Kind::Open => parentheses += 1,
            Kind::Close => parentheses = parentheses.saturating_sub(1),
            Kind::Word if has_body && open.is_empty() && starts_simple_body(rest, at) => has_body = false,
            Kind::Word if has_body && parentheses == 0 => track(rest, at, &mut open),
            _ => {}
        }
    }
    rest.len()
}

/// Whether a routine's body starts here and is a single plain statement.
fn starts_simple_body(tokens: Tokens<'_>, at: usize) -> bool {
    tokens.is_any(at, &["return", "select", "call", "set", "insert", "update", "delete"])
        && !tokens.is_any(at.wrapping_sub(1), &["before", "after", "or", "character", "char"])
        && !tokens.has(at, "set ( '")
}

/// Keeps the stack of open constructs, each with whether it is a CASE expression. `BEGIN` and `END` aren't reserved,
/// and `IF` and `REPEAT` are also functions, so each counts only where a statement can start.
fn track(tokens: Tokens<'_>, at: usize, open: &mut Vec<bool>) {
    let before = at.wrapping_sub(1);
    let in_expression = open.last() == Some(&true);
    let leads =
        at == 0 || tokens.is_any(before, &[";", ":", "begin", "atomic", "then", "else", "do", "loop", "repeat"]);
    let starts_statement = !in_expression && (leads || open.is_empty());
    if tokens.is(at, "end") {
        if in_expression || tokens.is_any(before, &[";", "begin", "atomic"]) || tokens.is(at + 1, "repeat") {
            open.pop();
        }
    } else if tokens.is(before, "end") {
    } else if tokens.is(at, "case") {
        open.push(!starts_statement);
    } else if tokens.is(at, "begin") {
        // A handler's block follows its condition.
        let is_handler = || !tokens.is_any(before, &["select", "set", "declare", ",", "=", "by", "where", "and", "or"]);
        if starts_statement || !in_expression && is_handler() && tokens.kind(at + 1) == Kind::Word {
            open.push(false);
        }
    } else if starts_statement && tokens.is_any(at, CONSTRUCTS) {
        let is_function = tokens.kind(at + 1) == Kind::Open && tokens.inside(at + 1).find(&[","]).is_some();
        let is_clause = tokens.has(at, "if [not] exists") && !tokens.has(at, "if [not] exists (")
            || tokens.is(at, "for") && !tokens.is(at + 2, "in");
        if !is_function && !is_clause {
            open.push(false);
        }
    }
}
