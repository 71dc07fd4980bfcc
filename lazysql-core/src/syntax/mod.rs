//! A typed reading of the parts of a statement that rules need. It is no validator: it refuses a statement only
//! where it can't find those parts, or where the text is plainly broken.

mod alter;
mod change;
mod column;
mod cursor;
mod malformed;
mod object;
mod setting;
mod types;

use std::borrow::Cow;

pub(crate) use change::Change;
pub(crate) use column::{Column, Constraint, ConstraintKind};
use cursor::Cursor;
pub(crate) use cursor::{Name, commas, word};
pub(crate) use malformed::next_statement;
pub(crate) use object::Object;
pub(crate) use setting::Setting;
pub(crate) use types::Type;

use crate::classify::lex::{Kind, Tokens};
use crate::classify::{Grammar, Span};
use crate::rules::Trait;

/// Why a statement can't be read.
pub(crate) struct Malformed {
    pub span: Span,
    pub cause: String,
}

type Read<T> = Result<T, Malformed>;

/// What a statement is.
pub(crate) enum Command<'a> {
    Create(Object<'a>),
    Alter(Object<'a>),
    Drop(Object<'a>),
    Truncate(Vec<Name<'a>>),
    /// `source` is what follows the table and its columns.
    Insert {
        table: Name<'a>,
        columns: Option<Tokens<'a>>,
        source: Tokens<'a>,
    },
    Set(Vec<Setting>),
    Begin,
    /// A commit or a rollback.
    End,
    /// It holds other statements, which are read one by one.
    Block,
    Other,
}

/// One thing that a statement does to a table, however it is spelt. `CREATE TABLE` adds each of its columns.
pub(crate) struct Action<'a> {
    pub table: Name<'a>,
    pub tokens: Tokens<'a>,
    pub op: Op<'a>,
}

pub(crate) enum Op<'a> {
    AddColumn(Column<'a>),
    AddConstraint(Constraint<'a>),
    AddIndex,
    /// A new type alone. `is_computed` if an expression gives the new values.
    SetType {
        column: Name<'a>,
        to: Type,
        is_computed: bool,
    },
    /// A whole new definition, which may have another name.
    Redefine {
        from: Name<'a>,
        to: Column<'a>,
    },
    SetNotNull(Name<'a>),
    DropNotNull(Name<'a>),
    SetDefault(Name<'a>),
    DropDefault(Name<'a>),
    DropColumn(Name<'a>),
    DropConstraint(Name<'a>),
    Validate(Name<'a>),
    RenameColumn {
        from: Name<'a>,
        to: Name<'a>,
    },
    RenameTable(Name<'a>),
    Other,
}

impl<'a> Op<'a> {
    /// The column whose type this sets, and that type.
    pub fn new_type(&self) -> Option<(&Name<'a>, &Type)> {
        match self {
            Self::SetType { column, to, .. } => Some((column, to)),
            Self::Redefine { from, to } => Some((from, &to.data_type)),
            _ => None,
        }
    }

    /// A column's old and new names, if they differ.
    pub fn new_name(&self) -> Option<(&Name<'a>, &Name<'a>)> {
        match self {
            Self::RenameColumn { from, to } | Self::Redefine { from, to: Column { name: to, .. } } => {
                Some((from, to)).filter(|_| from.key != to.key)
            }
            _ => None,
        }
    }
}

/// One simple statement.
pub(crate) struct Syntax<'a> {
    pub tokens: Tokens<'a>,
    /// Its first word, in lower case.
    pub verb: Cow<'a, str>,
    pub command: Command<'a>,
    pub actions: Vec<Action<'a>>,
    pub changes: Vec<Change<'a>>,
    /// The first thing wrong with it. The other fields hold what could be read all the same.
    pub malformed: Option<Malformed>,
}

impl<'a> Syntax<'a> {
    pub fn block(tokens: Tokens<'a>) -> Self {
        let (actions, changes) = Default::default();
        Self { tokens, verb: "".into(), command: Command::Block, actions, changes, malformed: None }
    }

    pub fn read(grammar: &dyn Grammar, tokens: Tokens<'a>) -> Self {
        let mut syntax = Self { verb: word(tokens, 0), command: Command::Other, ..Self::block(tokens) };
        let read = syntax.read_command(Cursor::new(grammar.profile(), tokens));
        syntax.changes = change::all(grammar.profile(), tokens);
        syntax.malformed = malformed::check(grammar, &syntax).and(read).err();
        syntax
    }

    fn read_command(&mut self, mut cursor: Cursor<'a>) -> Read<()> {
        let tokens = self.tokens;
        cursor.at = 1;
        match &*self.verb {
            "create" | "alter" | "drop" => return object::read(cursor, self),
            "rename" => return alter::rename_tables(cursor, &mut self.actions),
            "exec" | "execute" | "sp_rename" => alter::rename_by_procedure(cursor, &mut self.actions),
            "truncate" => {
                cursor.eat("table");
                self.command = Command::Truncate(cursor.names()?);
            }
            "insert" | "replace" => self.command = insert(cursor)?,
            "set" | "reset" | "pragma" => self.command = Command::Set(setting::read(cursor.profile, tokens)),
            "select" | "perform" => self.command = select(cursor),
            "begin" => self.command = Command::Begin,
            "start" if tokens.is(1, "transaction") => self.command = Command::Begin,
            "rollback" if tokens.find(&["to"]).is_some() => {}
            "commit" | "rollback" | "end" if tokens.has(1, "… and chain") || tokens.is(1, "prepared") => {}
            "commit" | "rollback" | "end" | "abort" => self.command = Command::End,
            _ => {}
        }
        Ok(())
    }

    /// The object of this kind that the statement creates.
    pub fn creates(&self, kinds: &[&str]) -> Option<&Object<'a>> {
        if let Command::Create(object) = &self.command { object.of(kinds) } else { None }
    }

    /// The object of this kind that the statement alters.
    pub fn alters(&self, kinds: &[&str]) -> Option<&Object<'a>> {
        if let Command::Alter(object) = &self.command { object.of(kinds) } else { None }
    }

    /// The objects of this kind that the statement drops.
    pub fn drops(&self, kinds: &[&str]) -> Option<&Object<'a>> {
        if let Command::Drop(object) = &self.command { object.of(kinds) } else { None }
    }

    /// What the statement sets in the session.
    pub fn settings(&self) -> &[Setting] {
        if let Command::Set(settings) = &self.command { settings } else { &[] }
    }

    /// The tokens that can hold conditions. Rows of values, which are most of a dump, are left out.
    pub fn conditions(&self) -> Tokens<'a> {
        match self.command {
            Command::Block => self.tokens.slice(0..0),
            Command::Insert { source, .. } if source.is(0, "values") => {
                source.skip(source.level(1).find(|&at| source.kind(at) == Kind::Word).unwrap_or(source.len()))
            }
            _ => self.tokens,
        }
    }

    /// The tables that follow a `FROM` or a `JOIN`.
    pub fn sources(&self, grammar: &dyn Grammar) -> impl Iterator<Item = Name<'a>> {
        let (tokens, profile) = (self.conditions(), grammar.profile());
        let starts = (0..tokens.len()).filter(move |&at| tokens.is_any(at, &["from", "join"]));
        starts.filter_map(move |at| Name::at(profile, tokens, at + 1))
    }
}

fn insert(mut cursor: Cursor<'_>) -> Read<Command<'_>> {
    cursor.skip_write_modifiers();
    if !cursor.eat("into") && !cursor.profile.has(Trait::OptionalInto) {
        return Err(cursor.expected("INTO"));
    }
    let table = cursor.name()?;
    if cursor.eat_any(&["as", "with", "partition"]) {
        cursor.at = cursor.tokens.after(cursor.at);
    }
    let columns = if cursor.tokens.is_any(cursor.at + 1, &["select", "with", "("]) { None } else { cursor.group() };
    if cursor.is_done() {
        return Err(cursor.expected("VALUES or a query"));
    }
    Ok(Command::Insert { table, columns, source: cursor.rest() })
}

fn select(mut cursor: Cursor<'_>) -> Command<'_> {
    let tokens = cursor.tokens;
    if let Some(setting) = setting::read_call(tokens) {
        return Command::Set(vec![setting]);
    }
    cursor.at = tokens.find(&["into"]).map_or(tokens.len(), |into| into + 1);
    while cursor.eat_any(&["temp", "temporary", "unlogged", "table"]) {}
    if !tokens.is_name(cursor.at) || tokens.is_any(cursor.at, &["outfile", "dumpfile"]) {
        return Command::Other;
    }
    cursor.name().map_or(Command::Other, |name| Command::Create(Object::new("table", vec![name], cursor.rest())))
}
