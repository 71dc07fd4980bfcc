//! A definition once its body has been judged, and the names that lead to it.

use std::collections::HashSet;

use super::{Definition, ObjectKind, Takes};
use crate::classify::lex::{Kind, Lexed, Tokens};
use crate::classify::references::{self, Usage};
use crate::classify::{Effect, Grammar, MAX_NAME_BYTES, Reason, Verdict, body, grounds};

/// One use of a name.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Reference {
    pub key: Key,
    pub scope: Scope,
    pub usage: Usage,
}

/// What the catalog is asked about.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Key {
    /// The database that the name says it is in.
    pub database: Option<String>,
    pub name: String,
}

/// Where a name is looked for.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Scope {
    Schema(String),
    /// The session's search path.
    Path,
    /// The search path can't be known.
    Anywhere,
}

/// Calls `visit` with each reference among some tokens, and the index of its name.
pub(super) fn each_reference(
    grammar: &dyn Grammar,
    tokens: Tokens<'_>,
    bare: &Scope,
    mut visit: impl FnMut(usize, Reference),
) {
    let reference = |tokens: Tokens<'_>, at: usize, usage| {
        let is_qualified = tokens.path_start(at) < at.saturating_sub(1)
            && tokens.is_name(at - 2)
            && !matches!(usage, Usage::RowAttribute | Usage::ValueAttribute);
        let first = tokens.path_start(at);
        let has_database = grammar.database_names().parts == Some(3)
            && tokens.is_name(first)
            && (first..at).filter(|&part| tokens.kind(part) == Kind::Dot).count() == 2;
        let scope = match (is_qualified, has_database) {
            (true, _) => Scope::Schema(tokens.name(at - 2).into()),
            (false, true) => Scope::Anywhere,
            (false, false) => bare.clone(),
        };
        let name = if tokens.is(at, "!=") { "<>".into() } else { tokens.name(at).into() };
        Reference { key: Key { database: has_database.then(|| tokens.name(first).into()), name }, scope, usage }
    };
    references::each(grammar, tokens, |at, usage| {
        let found = if usage == Usage::RelationInString {
            let text = tokens.value(at);
            let lexed = Lexed::new(grammar.lexicon(), &text);
            reference(lexed.tokens(), lexed.tokens().len().wrapping_sub(1), Usage::Relation)
        } else {
            reference(tokens, at, usage)
        };
        if (1..=MAX_NAME_BYTES).contains(&found.key.name.len()) {
            visit(at, found);
        }
    });
}

/// What using one object means.
#[derive(Debug)]
pub(super) struct Fact {
    pub object: Definition,
    pub has_body: bool,
    /// The worst thing that it does itself.
    pub reason: Option<Reason>,
    /// What it uses in turn.
    pub references: Vec<Reference>,
    /// The databases that its body names.
    pub databases: HashSet<String>,
}

impl Fact {
    /// Judges an object of the connection's own database, or of another.
    pub fn new(grammar: &dyn Grammar, mut object: Definition, database: Option<&str>) -> Self {
        let body = object.body.take();
        let has_body = body.is_some();
        let mut databases = HashSet::new();
        if let Some(body) = body.as_deref().filter(|_| grammar.database_names().parts.is_some()) {
            crate::classify::databases::each(grammar, body, &mut |_, name| _ = databases.insert(name.to_owned()));
        }
        let is_vouched_for = body.is_none() && grammar.vocabulary().lookup(&object.name).is_extension;
        let mut verdict = Verdict::new(grammar, 0);
        match object.kind {
            ObjectKind::ForeignTable => verdict.add_at(&grounds::REMOTE, &object.name, 0..0),
            ObjectKind::VolatileFunction | ObjectKind::VolatileBuiltIn if !is_vouched_for => {
                verdict.add_at(&grounds::USER_FUNCTION, &object.name, 0..0);
            }
            _ => {}
        }
        let is_view = object.kind == ObjectKind::View;
        // A routine may run under a search path of its own.
        let bare = if is_view && object.is_visible && database.is_none() { Scope::Path } else { Scope::Anywhere };
        let mut references = Vec::new();
        let mut distinct = HashSet::new();
        let mut read = |text: &str, counts: fn(&Reason) -> bool| {
            let lexed = Lexed::new(grammar.lexicon(), text);
            let tokens = without_header(lexed.tokens(), is_view);
            let found = body::findings(tokens, &verdict).reasons;
            verdict.reasons.extend(found.into_iter().filter(counts).filter_map(as_hidden));
            each_reference(grammar, tokens, &bare, |_, mut reference| {
                reference.key.database = reference.key.database.or(database.map(str::to_owned));
                if distinct.insert(reference.clone()) {
                    references.push(reference);
                }
            });
            lexed.error.is_none()
        };
        if let Some(body) = body {
            let mut is_whole = read(&body, |_| true);
            if grammar.vocabulary().tables.lossy_bodies && (!is_view || !is_whole) {
                // What looks like a string may be code, so everything is read as code too.
                let unquoted = body.replace(['\'', '"', '`', '\\', '#', '-', '*'], " ");
                is_whole = read(&unquoted, |reason| grounds::is_external(reason) || reason.code == grounds::LOCK.code);
            }
            if !is_whole {
                verdict.add_at(&grounds::NOT_UNDERSTOOD, &format!("the definition of {}", object.name), 0..0);
            }
        }
        let reason = verdict.reasons.into_iter().rev().max_by_key(|reason| reason.effect);
        Self { object, has_body, reason, references, databases }
    }

    /// Whether `reference`, which has this object's name, can mean it.
    pub fn answers(&self, reference: &Reference) -> bool {
        use ObjectKind::*;
        let Definition { kind, takes, .. } = self.object;
        let is_function = matches!(kind, ReadingFunction | VolatileFunction);
        let fits = match reference.usage {
            Usage::Relation | Usage::RelationInString => {
                matches!(kind, View | Table | TableWithoutRollback | ForeignTable)
            }
            Usage::Call => is_function || kind == VolatileBuiltIn,
            Usage::BuiltInCall => is_function,
            Usage::RowAttribute => is_function && takes == Takes::Row,
            Usage::ValueAttribute => is_function && takes != Takes::Nothing,
            Usage::Operator => kind == Operator,
        };
        fits && match &reference.scope {
            // How an engine folds other letters is its own affair, so such a name matches any.
            Scope::Schema(schema) => !schema.is_ascii() || schema.eq_ignore_ascii_case(&self.object.schema),
            Scope::Path => self.object.is_visible,
            Scope::Anywhere => true,
        }
    }
}

/// Some catalogs keep the whole `CREATE` statement.
fn without_header(tokens: Tokens<'_>, is_view: bool) -> Tokens<'_> {
    match tokens.find(if is_view { &["as"] } else { &["return", "begin"] }) {
        Some(at) if tokens.is(0, "create") => tokens.skip(at + 1),
        _ => tokens,
    }
}

/// What a ground inside a body means for whoever uses the object. Code has variables and control flow of its own.
fn as_hidden(reason: Reason) -> Option<Reason> {
    let is_ordinary = [&grounds::UNKNOWN_FUNCTION, &grounds::INTO, &grounds::VARIABLE, &grounds::NOT_A_READ]
        .iter()
        .any(|ground| ground.code == reason.code);
    match reason {
        _ if is_ordinary => None,
        _ if grounds::is_external(&reason) => Some(reason),
        _ => Some(Reason { effect: Effect::Write, help: None, ..reason }),
    }
}
