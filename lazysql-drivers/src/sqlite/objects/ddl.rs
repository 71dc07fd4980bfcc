//! What only the stored DDL says: comments, checks, expressions and names of constraints.

use lazysql_core::catalog::{Event, ForeignKey, Index, Object, Timing, Trigger};
use lazysql_core::classify::Grammar;
use lazysql_core::classify::lex::{Kind, Lexed, Tokens};
use lazysql_core::dialect::Sqlite;

use crate::create_table;

fn lex(sql: &str) -> Lexed<'_> {
    Lexed::new(Sqlite.lexicon(), sql)
}

/// The module of a virtual table.
pub(super) fn module(sql: &str) -> String {
    let lexed = lex(sql);
    lexed.tokens().find(&["using"]).map(|using| lexed.tokens().name(using + 1).into_owned()).unwrap_or_default()
}

/// SQLite has no `COMMENT`, so people write `--` after a column, or on the line before it.
pub(super) fn describe(table: &mut Object, sql: &str) {
    let folded = sql.to_ascii_lowercase();
    let has_more = ["--", "/*", "check", "collate"].iter().any(|mark| folded.contains(mark));
    if !has_more && table.columns.iter().all(|column| column.generated.is_none()) {
        return;
    }
    let lexed = lex(sql);
    let tokens = lexed.tokens();
    table.checks = create_table::checks(tokens);
    let gap =
        |before: usize| sql.get(tokens.span(before.wrapping_sub(1)).end..tokens.span(before).start).unwrap_or_default();
    let open = tokens.until(Kind::Open);
    let (same_line, mut above) = split_gap(gap(open + 1));
    table.comment = comment([gap(open), same_line]);
    let mut start = open + 1;
    // The columns come first, in order.
    for (column, item) in table.columns.iter_mut().zip(create_table::items(tokens)) {
        let end = start + item.len();
        let (after_comma, next_above) =
            if tokens.kind(end) == Kind::Comma { split_gap(gap(end + 1)) } else { ("", "") };
        column.comment = comment([above].into_iter().chain((start + 1..=end).map(gap)).chain([after_comma]));
        column.collation = item.find(&["collate"]).map(|at| item.name(at + 1).into_owned());
        if let (Some(generated), Some(at)) = (&mut column.generated, item.find(&["as"])) {
            generated.expression = item.inside(at + 1).source().to_owned();
        }
        (start, above) = (end + 1, next_above);
    }
}

/// What stands on the rest of a line, and what stands before the next column.
fn split_gap(gap: &str) -> (&str, &str) {
    let is_outside_comment =
        |&at: &usize| gap[..at].rfind("/*") <= gap[..at].rfind("*/") || gap.trim_start().starts_with("--");
    gap.split_at(gap.match_indices('\n').map(|(at, _)| at).find(is_outside_comment).unwrap_or(0))
}

/// The words of the comments that lie between tokens.
fn comment<'a>(gaps: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let lines = gaps
        .into_iter()
        .flat_map(str::lines)
        .map(|line| line.trim().trim_start_matches("--").trim_start_matches("/*").trim_end_matches("*/").trim());
    Some(lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")).filter(|words| !words.is_empty())
}

/// Names the keys, which are in the order of their `REFERENCES`.
pub(super) fn describe_keys(keys: &mut [ForeignKey], sql: &str) {
    let lexed = lex(sql);
    let references = create_table::items(lexed.tokens())
        .flat_map(|item| item.level(0).filter(move |&at| item.is(at, "references")).map(move |at| (item, at)));
    for (key, (item, at)) in keys.iter_mut().zip(references) {
        let start = item.partner(at.wrapping_sub(1)).filter(|open| item.is(open.wrapping_sub(2), "foreign"));
        let start = start.map_or(at, |open| open - 2);
        if item.is(start.wrapping_sub(2), "constraint") {
            key.name = item.name(start - 1).into_owned();
        }
        key.deferred = item.has(at, "… initially deferred") && !item.has(at, "… not deferrable");
    }
}

pub(super) fn describe_index(index: &mut Index, sql: &str) {
    let lexed = lex(sql);
    let tokens = lexed.tokens();
    index.predicate = tokens.find(&["where"]).map(|at| tokens.skip(at + 1).source().to_owned());
    for (part, item) in
        index.parts.iter_mut().zip(create_table::items(tokens)).filter(|(part, _)| part.column.is_none())
    {
        part.expression = Some(item.slice(0..item.find(&["asc", "desc"]).unwrap_or(item.len())).source().to_owned());
    }
}

pub(super) fn trigger(name: String, sql: &str) -> Trigger {
    let lexed = lex(sql);
    let tokens: Tokens<'_> = lexed.tokens();
    let at = tokens.find(&["insert", "update", "delete"]).unwrap_or(0);
    let is = |at: usize, word| tokens.is(at, word);
    // Stored DDL starts with `CREATE TRIGGER name`, and a name may be a word such as `after`.
    let timing = match at {
        4.. if is(at - 1, "after") => Timing::After,
        5.. if is(at - 1, "of") => Timing::InsteadOf,
        _ => Timing::Before,
    };
    let event = if is(at, "insert") {
        Event::Insert
    } else if is(at, "update") {
        Event::Update
    } else {
        Event::Delete
    };
    let body = tokens.skip(at);
    let action = body.skip(body.find(&["when", "begin"]).unwrap_or(0)).source().to_owned();
    Trigger { name, timing, events: vec![event], action, ..Trigger::default() }
}
