//! What a table's triggers may write, as far as their code tells.

use std::collections::HashSet;

use super::RowSql;
use super::db::Db;
use crate::catalog::{Action, Catalog, CatalogQuery, Column, Event, Name, Object, ObjectKind, Timing};
use crate::classify::Grammar;
use crate::classify::lex::Lexed;
use crate::classify::references::{self, Usage};
use crate::error::{Code, Result};
use crate::policy::{Act, ROW_IDS, code_writes};
use crate::vet;

/// Each one is a query of the catalog.
const MAX_LOOKUPS: usize = 50;

/// What may follow from one change to a table. Names are in lower case and without their schemas.
#[derive(Default)]
pub(crate) struct Effects {
    /// The tables that get new rows.
    pub filled: HashSet<String>,
    /// The tables that are written in any way, except for `columns`.
    pub written: HashSet<String>,
    /// The columns that may be set in the table itself.
    pub columns: HashSet<String>,
    /// Rows of the table itself may be deleted, or get other keys, by a statement of a trigger's.
    pub displaces: bool,
    /// Some of the code couldn't be followed.
    pub is_partial: bool,
}

struct Walk<'a> {
    grammar: &'a dyn Grammar,
    table: &'a Object,
    own: String,
    effects: Effects,
    code: Vec<String>,
    writes: Vec<(Name, Event)>,
    called: HashSet<String>,
}

/// Whether a trigger may store another value in a column than the statement gives.
pub(crate) fn is_set_by_trigger(dialect: &dyn RowSql, table: &Object, event: Event, column: &Column) -> bool {
    let mut fired = table.triggers.iter().filter(|it| !it.disabled && it.events.contains(&event));
    fired.any(|it| it.timing == Timing::Before && !it.per_statement && dialect.may_set(it, column))
}

/// Follows the triggers for `event` through functions, foreign keys and other tables' triggers.
pub(crate) async fn effects(db: &mut Db<'_>, table: &Object, event: Event) -> Result<Effects> {
    let Some(grammar) = db.dialect.grammar() else { return Ok(Effects { is_partial: true, ..Effects::default() }) };
    let (effects, code, writes, called) = Default::default();
    let mut walk = Walk { grammar, table, own: table.name.to_lowercase(), effects, code, writes, called };
    walk.fire(table, event);
    let (mut seen, mut lookups) = (Vec::new(), 0);
    while lookups < MAX_LOOKUPS {
        if let Some(code) = walk.code.pop() {
            let names = walk.read(&code);
            if !names.is_empty() {
                lookups += 1;
                for definition in walk.ask(db, CatalogQuery::Definitions(names)).await?.definitions {
                    walk.effects.is_partial |=
                        definition.kind == vet::ObjectKind::VolatileFunction && definition.body.is_none();
                    walk.code.extend(definition.body);
                }
            }
        } else if let Some(write) = walk.writes.pop() {
            if !seen.contains(&write) {
                lookups += 1;
                let found = walk.ask(db, CatalogQuery::Relation(write.0.clone())).await?.objects;
                found.iter().for_each(|object| walk.spread(object, write.1));
                seen.push(write);
            }
        } else {
            return Ok(walk.effects);
        }
    }
    Ok(Effects { is_partial: true, ..walk.effects })
}

impl Walk<'_> {
    async fn ask(&mut self, db: &mut Db<'_>, query: CatalogQuery) -> Result<Catalog> {
        match db.source.catalog(query).await {
            Err(error) if !matches!(error.code, Code::ConnectionLost | Code::Timeout) => {
                self.effects.is_partial = true;
                Ok(Catalog::default())
            }
            found => found,
        }
    }

    fn fire(&mut self, table: &Object, event: Event) {
        for trigger in table.triggers.iter().filter(|it| !it.disabled && it.events.contains(&event)) {
            self.effects.is_partial |= trigger.action.is_empty();
            self.code.push(trigger.action.clone());
        }
    }

    /// Goes on from a table that a trigger writes.
    fn spread(&mut self, table: &Object, event: Event) {
        self.fire(table, event);
        self.effects.is_partial |= table.kind == ObjectKind::View || !table.heirs.is_empty();
        self.effects.written.extend(table.parents.iter().map(|parent| parent.name.to_lowercase()));
        for key in &table.referenced_by {
            let is_moved = table.name.to_lowercase() != self.own
                || key.target_columns.iter().any(|column| self.effects.columns.contains(&column.to_lowercase()));
            let next = match event {
                Event::Delete if key.on_delete == Action::Cascade => Event::Delete,
                Event::Delete if key.on_delete > Action::Restrict => Event::Update,
                Event::Update if key.on_update > Action::Restrict && is_moved => Event::Update,
                _ => continue,
            };
            self.effects.written.insert(key.table.name.to_lowercase());
            self.writes.push((key.table.clone(), next));
        }
    }

    fn displaces(&self, act: Act, name: &Name, columns: Option<&[String]>) -> bool {
        let key = self.table.row_key().unwrap_or_default();
        let is_key = |set: &String| ROW_IDS.contains(&&**set) || key.iter().any(|it| it.to_lowercase() == *set);
        name.schema.as_ref().is_none_or(|schema| schema.eq_ignore_ascii_case(&self.table.schema))
            && act != Act::Insert
            && columns.is_none_or(|columns| columns.iter().any(is_key))
    }

    /// Notes what some code writes, and gives the functions that it is the first to call.
    fn read(&mut self, code: &str) -> Vec<String> {
        let lexed = Lexed::new(self.grammar.lexicon(), code);
        let tokens = lexed.tokens();
        let writes = code_writes(self.grammar, tokens);
        self.effects.is_partial |= writes.is_none() || lexed.error.is_some();
        for (act, name, columns) in writes.into_iter().flatten() {
            let table = name.name.to_lowercase();
            let event = match act {
                Act::Insert => Event::Insert,
                Act::Update => Event::Update,
                _ => Event::Delete,
            };
            self.effects.filled.extend((act == Act::Insert).then(|| table.clone()));
            self.effects.displaces |= table == self.own && self.displaces(act, &name, columns.as_deref());
            match columns.filter(|_| table == self.own) {
                Some(columns) => self.effects.columns.extend(columns),
                None => self.effects.written.extend([table]),
            }
            self.writes.push((name, event));
        }
        for at in (2..tokens.len()).filter(|&at| tokens.is(at - 2, "new") && tokens.is_name(at)) {
            if tokens.is_any(at + 1, &["=", ":=", ":"]) || tokens.is(at.wrapping_sub(3), "into") {
                self.effects.columns.insert(tokens.name(at).to_lowercase());
            }
        }
        let mut names = Vec::new();
        references::each(self.grammar, tokens, |at, usage| {
            if usage == Usage::Call && self.called.insert(tokens.name(at).into_owned()) {
                names.push(tokens.name(at).into_owned());
            }
        });
        names
    }
}
