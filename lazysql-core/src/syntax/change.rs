//! `UPDATE` and `DELETE`, wherever they stand in a statement.

use super::Name;
use super::cursor::{Cursor, commas};
use crate::classify::lex::{Kind, Tokens};
use crate::rules::Profile;

/// An `UPDATE` or a `DELETE` that the statement runs.
pub(crate) struct Change<'a> {
    /// From its verb to its end.
    pub tokens: Tokens<'a>,
    pub table: Option<Name<'a>>,
    /// What follows its `WHERE`.
    pub condition: Option<Tokens<'a>>,
    /// Each `column = value`.
    pub assignments: Vec<Tokens<'a>>,
}

impl Change<'_> {
    pub fn verb(&self) -> &'static str {
        if self.tokens.is(0, "update") { "UPDATE" } else { "DELETE" }
    }
}

pub(super) fn all<'a>(profile: &'static Profile, statement: Tokens<'a>) -> Vec<Change<'a>> {
    if statement.is_any(0, &["alter", "grant", "revoke", "deny", "prepare"])
        || statement.is(0, "create") && !statement.has(1, "[temp|temporary|unlogged] table")
        || statement.is(0, "explain") && !(0..16).any(|at| statement.is_any(at, &["analyze", "analyse"]))
    {
        return Vec::new();
    }
    let is_start = |at: usize| {
        statement.kind(at) == Kind::Word
            && statement.is_any(at, &["update", "delete"])
            && (at == 0 || statement.is_any(at - 1, &["(", ")", ";", "analyze", "analyse", "verbose", "for"]))
    };
    // A rule can read the whole statement for each, so the count is bounded.
    let runs = (0..statement.len()).filter(|&at| is_start(at)).take(64).filter_map(|start| {
        let goes_on = |&at: &usize| statement.kind(at) != Kind::Semicolon && (at == start || !is_start(at));
        let last = statement.level(start).take_while(goes_on).last()?;
        let run = statement.slice(start..statement.after(last));
        (run.is(0, "delete") && run.len() > 1 || run.find(&["set"]).is_some()).then_some(run)
    });
    runs.map(|tokens| read(profile, tokens)).collect()
}

fn read<'a>(profile: &'static Profile, tokens: Tokens<'a>) -> Change<'a> {
    let clause = |start: &str, ends: &[&str]| {
        let rest = tokens.skip(tokens.find(&[start])? + 1);
        let is_end = |&at: &usize| rest.is_any(at, ends) && !rest.is(at.wrapping_sub(1), "distinct");
        Some(rest.slice(0..rest.level(0).find(is_end).unwrap_or(rest.len())))
    };
    let mut cursor = Cursor { profile, tokens, at: 1 };
    cursor.skip_write_modifiers();
    cursor.eat("from");
    cursor.eat("only");
    let assignments = clause("set", &["from", "where", "returning", "order", "limit"]);
    Change {
        tokens,
        table: cursor.try_name().map(|name| unaliased(cursor, &name).unwrap_or(name)),
        condition: clause("where", &["returning", "order", "limit", "option"]),
        assignments: assignments.into_iter().flat_map(commas).collect(),
    }
}

/// The table behind the alias in `UPDATE a SET … FROM table a`.
fn unaliased<'a>(mut cursor: Cursor<'a>, alias: &Name<'a>) -> Option<Name<'a>> {
    let tokens = cursor.tokens;
    tokens.level(cursor.at).filter(|&at| tokens.is_any(at, &["from", "join"])).find_map(|at| {
        cursor.at = at + 1;
        let table = cursor.try_name()?;
        cursor.eat("as");
        (cursor.try_name()?.key == alias.key).then_some(table)
    })
}
