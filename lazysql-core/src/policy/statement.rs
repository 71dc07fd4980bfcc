//! What one statement of a script does, from its text alone.

use super::Act;
use super::deed::Place;
use super::mentions::{Mention, listed, name_at, row_writes};
use crate::classify::lex::{Kind, Lexed, Tokens};
use crate::classify::{self, Analysis, Effect, Grammar, Statement, grounds};

/// Statements that are held for a review, yet change no row and no definition.
const UPKEEP: &[&str] = &[
    "select",
    "values",
    "table",
    "show",
    "explain",
    "describe",
    "desc",
    "vacuum",
    "analyze",
    "reindex",
    "cluster",
    "optimize",
    "check",
    "checksum",
    "checkpoint",
    "lock",
    "unlock",
    "notify",
    "savepoint",
    "release",
    "save",
    "declare",
];
/// What `ALTER TABLE … DROP` can remove without losing data.
const NOT_DATA: &[&str] =
    &["default", "not", "constraint", "index", "key", "primary", "foreign", "check", "identity", "expression"];
/// The words after which DDL names another table that it changes.
const LINKS: &[&str] = &[
    "on",
    "to",
    "partition of",
    "attach|detach partition",
    "inherit",
    "inherits (",
    "with table",
    "rename as",
    "rename",
];

/// Each statement's writes, or why they can't be told.
pub(super) fn each(
    grammar: &dyn Grammar,
    sql: &str,
    analysis: &Analysis,
    mut visit: impl FnMut(Tokens<'_>, Result<Vec<Mention>, String>),
) {
    let lexed = Lexed::new(grammar.lexicon(), sql);
    let mut moved_by = None;
    for (number, (tokens, statement)) in
        (1..).zip(classify::statements(grammar, lexed.tokens()).zip(&analysis.statements))
    {
        let plain = tokens.without_comments();
        let tokens = plain.as_ref().map_or(tokens, Lexed::tokens);
        let mut found = mentions(grammar, tokens, statement);
        // The catalog only knows how things stand before the script.
        if let (Ok(found), Some(moved)) = (&mut found, moved_by) {
            let is_moved = |it: &&Mention| match (moved, &it.place) {
                (Moved::Path, Place::Named(name)) => name.schema.is_none(),
                (Moved::Path, _) => false,
                (Moved::Objects, _) => it.act.is_row_write() || it.act == Act::Truncate,
            };
            let moved: Vec<_> = found.iter().filter(is_moved).map(|it| Mention::new(it.act, Place::Anywhere)).collect();
            found.extend(moved);
        }
        moved_by = moved_by.max(moves(tokens, statement));
        let place = if analysis.statements.len() > 1 { format!("statement {number}: ") } else { String::new() };
        visit(tokens, found.map_err(|why| format!("{place}{why}")));
    }
}

/// What a statement changes about the meaning of later ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Moved {
    Objects,
    Path,
}

fn moves(tokens: Tokens<'_>, statement: &Statement) -> Option<Moved> {
    let has = |words: &[&str]| (0..tokens.len()).any(|at| words.contains(&&*tokens.folded(at)));
    let (verb, object) = statement.kind.split_once(' ').unwrap_or((&statement.kind, ""));
    match (verb, object) {
        _ if statement.is_setting && has(&["search_path", "schema", "role", "authorization"]) => Some(Moved::Path),
        ("CREATE" | "ALTER", "VIEW" | "TRIGGER" | "RULE" | "FUNCTION" | "SYNONYM" | "POLICY") | ("RENAME", _) => {
            Some(Moved::Objects)
        }
        ("ALTER", _) if has(&["rename", "attach", "inherit", "schema", "cascade", "enable"]) => Some(Moved::Objects),
        _ => None,
    }
}

fn mentions(grammar: &dyn Grammar, tokens: Tokens<'_>, statement: &Statement) -> Result<Vec<Mention>, String> {
    let opaque = [&grounds::RUNS_CODE, &grounds::NOT_UNDERSTOOD, &grounds::SIDE_EFFECT, &grounds::EXECUTABLE_COMMENT];
    if let Some(reason) = statement.reasons.iter().find(|reason| opaque.iter().any(|it| it.code == reason.code)) {
        return Err(reason.message.clone());
    }
    if statement.effect == Effect::Read || statement.is_setting {
        return Ok(Vec::new());
    }
    let verb = statement.kind.split(' ').next().unwrap_or_default().to_ascii_lowercase();
    if let Some(found) = definition(grammar, tokens, statement, &verb) {
        return Ok(found);
    }
    let mut found = row_writes(grammar, tokens).ok_or("it holds too many writes")?;
    if found.iter().all(|mention| mention.is_nested) && !UPKEEP.contains(&&*verb) {
        return Err(format!("what {} writes can't be told", statement.kind));
    }
    if verb == "select" {
        let into = tokens.find(&["into"]).map(|into| tokens.skip(into + 1));
        let name =
            into.and_then(|rest| name_at(grammar, rest, past(rest, 0, &["temp", "temporary", "unlogged", "table"])));
        found.extend(name.map(|name| Mention::of(Act::Create, name)));
    }
    Ok(found)
}

fn past(tokens: Tokens<'_>, start: usize, words: &[&str]) -> usize {
    (start..tokens.len()).find(|&at| !tokens.is_any(at, words)).unwrap_or(start)
}

/// What DDL does. `None` for any other statement.
fn definition(grammar: &dyn Grammar, tokens: Tokens<'_>, statement: &Statement, verb: &str) -> Option<Vec<Mention>> {
    let act = match verb {
        "create" => Act::Create,
        "alter" | "rename" | "comment" | "refresh" => Act::Alter,
        "drop" => Act::Drop,
        "grant" | "revoke" | "deny" => Act::Grant,
        _ => return None,
    };
    let object = statement.kind.rsplit(' ').next().unwrap_or_default().to_ascii_lowercase();
    let spreads = act == Act::Drop && tokens.find(&["cascade"]).is_some();
    let is_relation = matches!(&*object, "table" | "tables" | "view" | "synonym" | "rename" | "refresh");
    let is_attached = matches!(&*object, "index" | "trigger" | "rule" | "policy");
    let after = |at: usize| tokens.skip(past(tokens, at, &["if", "not", "exists", "only", "concurrently", "table"]));
    let mut names = Vec::new();
    if is_relation {
        let rest = after(tokens.find(&["table", "tables", "view", "synonym"])? + 1);
        let count = if matches!(verb, "drop" | "rename") { usize::MAX } else { 1 };
        names.extend(listed(grammar, rest).into_iter().take(count));
    } else if act == Act::Grant || verb == "comment" {
        let on = after(tokens.find(&["on"]).map_or(tokens.len(), |on| on + 1));
        let on = on.skip(past(on, 0, &["column", "view", "materialized", "object", "::"]));
        names = listed(grammar, on.slice(0..on.find(&["to", "from", "is"]).unwrap_or(on.len())));
    }
    let mut found: Vec<_> = names.iter().map(|name| Mention { spreads, ..Mention::of(act, name.clone()) }).collect();
    if is_relation && !names.is_empty() || is_attached {
        // A view's query and a trigger's body only read, or only run later.
        let is_body = |&at: &usize| verb == "create" && tokens.is_any(at, &["as", "select", "begin", "do", "each"]);
        for at in tokens.level(0).take_while(|at| !is_body(at)).filter(|&at| tokens.kind(at) == Kind::Word) {
            for link in LINKS.iter().filter(|link| tokens.has(at, link)) {
                let rest = if link.ends_with('(') {
                    tokens.inside(at + 1)
                } else {
                    after(at + link.split(' ').count()).slice(0..12)
                };
                let count = if link.ends_with('(') { usize::MAX } else { 1 };
                let is_column =
                    tokens.is(at, "rename") && (rest.is_any(0, &["column", "constraint"]) || rest.is(1, "to"));
                let is_action = tokens.is(at, "on") && is_relation;
                let linked = listed(grammar, rest).into_iter().take(if is_column || is_action { 0 } else { count });
                found.extend(linked.map(|name| Mention::of(if is_attached { act } else { Act::Alter }, name)));
            }
        }
    }
    let has = |phrase: &str| tokens.has(0, &format!("… {phrase}"));
    let reaches_any = match act {
        Act::Create => object == "event" || object == "schema" && tokens.skip(1).find(&["create", "grant"]).is_some(),
        Act::Grant => has("on all|schema|database") || has("*") || names.is_empty(),
        _ if matches!(&*object, "schema" | "database" | "owned" | "event") => true,
        _ => !is_relation && spreads || (is_relation || is_attached) && found.is_empty(),
    };
    if reaches_any || found.is_empty() {
        found.push(Mention::new(act, if reaches_any { Place::Anywhere } else { Place::Elsewhere }));
    }
    let drops_part = |at| tokens.is(at, "drop") && !tokens.is_any(at + 1, NOT_DATA);
    let drops = verb == "alter" && object == "table" && tokens.level(0).any(drops_part)
        || tokens.has(0, "create or replace [temporary] table|database|schema");
    for (act, _) in
        [(Act::Drop, drops), (Act::Truncate, verb == "alter" && has("truncate"))].into_iter().filter(|it| it.1)
    {
        let place = names.first().cloned().map_or(Place::Anywhere, Place::Named);
        found.push(Mention { spreads: has("cascade"), ..Mention::new(act, place) });
    }
    Some(found)
}
