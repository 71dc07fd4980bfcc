//! The elements of a table: columns, constraints and indexes.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::cursor::Cursor;
use super::{Action, Name, Op, Read, Type, word};
use crate::classify::lex::{Kind, Tokens};
use crate::rules::Trait;

/// The words that can follow a column's type, on any engine.
static ATTRIBUTES: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    "action after always as ascii asc auto_increment binary by byte cascade character charset check clustered collate
    column_format column_set comment compressed compression constraint default deferrable deferred delete desc disk
    distinct dynamic encrypted end enforced engine_attribute filestream first fixed for foreign full generated hidden
    identity immediate index inherit initially invisible key masked match memory no nonclustered not null nulls on online
    options partial persisted persistent primary references replication restrict row rowguidcol secondary serial set
    secondary_engine_attribute signed simple sparse srid start storage stored system tablespace unicode unique unsigned
    update using value values versioning virtual visible with without zerofill"
        .split_ascii_whitespace()
        .collect()
});

/// The words that a name or a value follows.
const INTRODUCERS: &[&str] =
    &["constraint", "references", "collate", "set", "charset", "after", "storage", "compression", "tablespace", "on"];

pub(crate) struct Column<'a> {
    pub name: Name<'a>,
    pub data_type: Type,
    /// What follows the type.
    pub attributes: Tokens<'a>,
    /// Whether it says `NOT NULL`, `NULL` or neither.
    pub is_required: Option<bool>,
    /// Unless that is NULL.
    pub default: Option<Tokens<'a>>,
    /// The server numbers the rows.
    pub is_numbered: bool,
    /// It is computed from other columns.
    pub is_generated: bool,
}

impl Column<'_> {
    /// The collation or the character set that it names.
    pub fn collation(&self) -> Option<String> {
        let tokens = self.attributes;
        let leads =
            |&at: &usize| tokens.is_any(at, &["collate", "charset"]) || tokens.has(at.wrapping_sub(1), "character set");
        tokens.level(0).filter(leads).last().map(|at| tokens.folded(at + 1).into())
    }

    pub fn is_stored(&self) -> bool {
        self.is_generated && self.attributes.find(&["stored", "persisted", "persistent"]).is_some()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ConstraintKind {
    Primary,
    /// `UNIQUE` or `EXCLUDE`.
    Unique,
    Foreign,
    Check,
    NotNull,
    Default,
}

pub(crate) struct Constraint<'a> {
    pub name: Option<Name<'a>>,
    pub kind: ConstraintKind,
    /// From the word that gives its kind.
    pub tokens: Tokens<'a>,
    /// The existing rows must satisfy it.
    pub is_validated: bool,
    /// It is written as part of a column, and whether that column has a value in the existing rows.
    pub on_column: Option<bool>,
}

/// Reads one element, and adds what it does to `actions`.
pub(super) fn element<'a>(mut cursor: Cursor<'a>, table: &Name<'a>, actions: &mut Vec<Action<'a>>) -> Read<()> {
    let tokens = cursor.tokens;
    let mut add = |op| actions.push(Action { table: table.clone(), tokens, op });
    let is_named = cursor.eat("constraint");
    cursor.eat_guard();
    let name = if is_named && kind(cursor.rest()).is_none() { Some(cursor.name()?) } else { None };
    let rest = cursor.rest();
    if let Some(kind) = kind(rest) {
        let is_validated = !rest.has(0, "… not valid|enforced");
        add(Op::AddConstraint(Constraint { name, kind, tokens: rest, is_validated, on_column: None }));
    } else if is_named {
        return Err(cursor.expected("a constraint"));
    } else if cursor.profile.index_words.iter().any(|word| rest.is(0, word)) {
        add(Op::AddIndex);
    } else if rest.is(0, "like") || rest.is(1, "for") || rest.is(0, "system") && rest.is(1, "versioning") {
        add(Op::Other);
    } else {
        let column = read(cursor)?;
        let (attributes, is_filled) = (column.attributes, column.default.is_some() || column.is_generated);
        add(Op::AddColumn(column));
        for at in attributes.level(0) {
            let kind = match &*word(attributes, at) {
                "primary" => ConstraintKind::Primary,
                "unique" => ConstraintKind::Unique,
                "references" => ConstraintKind::Foreign,
                "check" => ConstraintKind::Check,
                _ => continue,
            };
            let is_named = attributes.is(at.wrapping_sub(2), "constraint");
            let name = is_named.then(|| Name::at(cursor.profile, attributes, at - 1)).flatten();
            let tokens = attributes.slice(at..attributes.len().min(at + 512));
            add(Op::AddConstraint(Constraint { name, kind, tokens, is_validated: true, on_column: Some(is_filled) }));
        }
    }
    Ok(())
}

fn kind(tokens: Tokens<'_>) -> Option<ConstraintKind> {
    Some(match &*word(tokens, 0) {
        "primary" => ConstraintKind::Primary,
        "unique" => ConstraintKind::Unique,
        "exclude" if tokens.is_any(1, &["using", "("]) => ConstraintKind::Unique,
        "foreign" => ConstraintKind::Foreign,
        "check" => ConstraintKind::Check,
        "not" => ConstraintKind::NotNull,
        "default" => ConstraintKind::Default,
        _ => return None,
    })
}

pub(super) fn read(mut cursor: Cursor<'_>) -> Read<Column<'_>> {
    let name = cursor.name()?;
    let is_strict = cursor.profile.has(Trait::EnforcedTypes);
    let is_untyped =
        cursor.tokens.is(cursor.at, "as") || !is_strict && (cursor.is_done() || ATTRIBUTES.contains(&*cursor.word()));
    let data_type = if is_untyped { Type::default() } else { Type::read(&mut cursor)? };
    let attributes = cursor.rest();
    let is_numbered = data_type.is_serial;
    let mut column =
        Column { name, data_type, attributes, is_required: None, default: None, is_numbered, is_generated: false };
    let mut follows_expression = false;
    for at in attributes.level(0).filter(|&at| attributes.kind(at) == Kind::Word) {
        let before = at.wrapping_sub(1);
        match &*word(attributes, at) {
            "null" if attributes.is_any(before, &["default", "set", "is"]) => {}
            "null" => column.is_required = Some(attributes.is(before, "not")),
            "primary" => column.is_required = Some(true),
            "default" if attributes.is_any(before, &["by", "set"]) => {}
            "default" => {
                column.default = Some(expression(attributes.skip(at + 1))).filter(|value| !value.is(0, "null"));
                if column.default.is_some_and(Tokens::is_empty) {
                    return Err(Cursor { at: cursor.at + at + 1, ..cursor }.expected("a value"));
                }
                follows_expression = true;
            }
            "identity" | "auto_increment" => column.is_numbered = true,
            "as" if !attributes.is(at + 1, "identity") => (column.is_generated, follows_expression) = (true, true),
            "update" => follows_expression = true,
            other if !is_strict || follows_expression || ATTRIBUTES.contains(other) => {}
            other if other.contains(['{', '(', ':']) || attributes.is(at + 1, "=") => {}
            _ if attributes.is_any(before, INTRODUCERS) || attributes.is_any(before, &["index", ".", "="]) => {}
            _ => return Err(Cursor { at: cursor.at + at, ..cursor }.expected("a comma or a column's attribute")),
        }
    }
    Ok(column)
}

/// The expression at the start of some attributes.
fn expression(tokens: Tokens<'_>) -> Tokens<'_> {
    const ENDS: &[&str] =
        &["not", "constraint", "check", "references", "unique", "primary", "comment", "on", "after", "default"];
    tokens.slice(0..tokens.find(ENDS).unwrap_or(tokens.len()))
}
