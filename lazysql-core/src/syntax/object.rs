//! `CREATE`, `ALTER` and `DROP`.

use super::cursor::{Cursor, commas};
use super::{Action, Command, Name, Op, Read, Syntax, alter, column, word};
use crate::classify::lex::{Kind, Tokens};
use crate::rules::Trait;

/// The first word of each kind of object, on any engine. The common ones lead.
const KINDS: &str = "table index view function procedure proc trigger type sequence schema database domain extension role
    user login event policy rule server system synonym access aggregate application assembly asymmetric authorization
    availability broker cast catalog certificate collation column contract conversion credential cryptographic data
    default endpoint external group instance language large library logfile master message operator owned package
    partition prepare property publication queue reference remote resource route routine search security service signature
    statistics stoplist subscription symmetric tablespace text transform workload";

fn is_modifier(tokens: Tokens<'_>, at: usize) -> bool {
    match &*word(tokens, at) {
        "or" | "replace" | "alter" | "temp" | "temporary" | "global" | "local" | "unlogged" | "materialized" => true,
        "recursive" | "unique" | "clustered" | "nonclustered" | "columnstore" | "fulltext" | "spatial" => true,
        "vector" | "primary" | "xml" | "selective" | "constraint" | "virtual" | "foreign" | "trusted" => true,
        "procedural" | "online" | "offline" | "ignore" | "undo" | "json" => true,
        "aggregate" => tokens.is(at + 1, "function"),
        _ => false,
    }
}

pub(crate) struct Object<'a> {
    /// Such as `table` or `materialized view`.
    pub kind: &'static str,
    /// Only a `DROP` has several, and some kinds have none.
    pub names: Vec<Name<'a>>,
    /// What follows the names.
    pub rest: Tokens<'a>,
    /// It says `IF EXISTS` or `IF NOT EXISTS`.
    pub is_guarded: bool,
    /// It says `OR REPLACE` or `OR ALTER`.
    pub replaces: bool,
    pub is_temporary: bool,
}

impl<'a> Object<'a> {
    pub(super) fn new(kind: &'static str, names: Vec<Name<'a>>, rest: Tokens<'a>) -> Self {
        Self { kind, names, rest, is_guarded: false, replaces: false, is_temporary: false }
    }

    pub fn of(&self, kinds: &[&str]) -> Option<&Self> {
        kinds.contains(&self.kind).then_some(self)
    }

    /// Whether it shares its names with tables.
    pub fn is_relation(&self) -> bool {
        matches!(self.kind, "table" | "view" | "materialized view" | "foreign table" | "sequence" | "index")
    }
}

pub(super) fn read<'a>(mut cursor: Cursor<'a>, syntax: &mut Syntax<'a>) -> Read<()> {
    let tokens = cursor.tokens;
    let kind = kind(&mut cursor)?;
    let head = tokens.slice(0..cursor.at);
    cursor.eat("concurrently");
    let is_guarded = cursor.eat_guard();
    cursor.eat("only");
    let names = match kind {
        "index" if tokens.is(cursor.at, "on") => Vec::new(),
        "table" | "view" | "index" | "function" | "procedure" if syntax.verb == "drop" => cursor.names()?,
        "table" | "view" | "index" | "function" | "procedure" => vec![cursor.name()?],
        _ if syntax.verb == "drop" => cursor.names().unwrap_or_default(),
        _ => Vec::from_iter(cursor.try_name()),
    };
    let object = Object {
        is_guarded,
        replaces: tokens.is(1, "or"),
        is_temporary: head.find(&["temp", "temporary"]).is_some(),
        ..Object::new(kind, names, cursor.rest())
    };
    let read = match (&*syntax.verb, kind, object.names.first()) {
        ("create", "table", Some(table)) if !head.is(1, "virtual") => table_body(cursor, table, &mut syntax.actions),
        ("create", "index", _) => index(cursor, &mut syntax.actions),
        ("alter", "table", Some(table)) if !tokens.has(2, "all in") => alter::read(cursor, table, &mut syntax.actions),
        ("drop", "table" | "view", _) if !cursor.is_done() && !cursor.rest().has(0, "cascade|restrict|wait|nowait") => {
            Err(cursor.expected("the end of the statement"))
        }
        _ => Ok(()),
    };
    syntax.command = match &*syntax.verb {
        "create" => Command::Create(object),
        "alter" => Command::Alter(object),
        _ => Command::Drop(object),
    };
    read
}

fn kind(cursor: &mut Cursor<'_>) -> Read<&'static str> {
    let tokens = cursor.tokens;
    while is_modifier(tokens, cursor.at) {
        cursor.at += 1;
    }
    if tokens.is_any(cursor.at, &["definer", "algorithm", "sql"]) {
        let object = cursor.rest().find(&["view", "function", "procedure", "trigger", "event", "package"]);
        cursor.at += object.unwrap_or(0);
    }
    let kind = KINDS.split_ascii_whitespace().find(|kind| tokens.is(cursor.at, kind));
    let kind = kind.ok_or_else(|| cursor.expected("a kind of object, such as TABLE,"))?;
    cursor.at += 1;
    Ok(match kind {
        "proc" => "procedure",
        "view" if tokens.is(cursor.at - 2, "materialized") => "materialized view",
        "table" if tokens.is(cursor.at - 2, "foreign") => "foreign table",
        "index" if tokens.is(cursor.at, "on") && tokens.is(cursor.at - 2, "fulltext") => "fulltext index",
        "database" if tokens.is_any(cursor.at, &["scoped", "audit", "encryption"]) => "database option",
        _ => kind,
    })
}

fn table_body<'a>(mut cursor: Cursor<'a>, table: &Name<'a>, actions: &mut Vec<Action<'a>>) -> Read<()> {
    let Some(elements) = cursor.group() else {
        let is_derived = cursor.rest().find(&["as", "like", "of", "select", "("]).is_some();
        return if is_derived { Ok(()) } else { Err(cursor.expected("the table's columns")) };
    };
    let only_names = cursor.rest().find(&["as"]).is_some() && commas(elements).all(|element| element.len() == 1);
    if only_names || elements.is_any(0, &["select", "with"]) {
        return Ok(());
    }
    for element in commas(elements).filter(|element| !element.is_empty()) {
        column::element(Cursor::new(cursor.profile, element), table, actions)?;
    }
    Ok(())
}

fn index<'a>(mut cursor: Cursor<'a>, actions: &mut Vec<Action<'a>>) -> Read<()> {
    cursor.at += cursor.rest().find(&["on"]).ok_or_else(|| cursor.expected("ON"))? + 1;
    cursor.eat("only");
    let table = cursor.name()?;
    if cursor.rest().until(Kind::Open) == cursor.rest().len() && !cursor.profile.has(Trait::OnlineOption) {
        return Err(cursor.expected("the index's columns"));
    }
    actions.push(Action { table, tokens: cursor.tokens, op: Op::AddIndex });
    Ok(())
}
