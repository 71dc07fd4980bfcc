//! What a script's earlier statements will have done, and whether a later one's rows depend on that.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::db::Db;
use super::shape::Reach;
use super::survey::{Group, Keys};
use super::table::Table;
use super::triggers;
use crate::catalog::{Event, ForeignKey, Name, ObjectKind};
use crate::error::Result;

#[derive(Default)]
pub(super) struct History {
    /// By each table's own name in lower case, so that a doubt about its schema counts as a match.
    tables: HashMap<String, Written>,
    /// The names in DDL, whose catalog entries may be out of date.
    redefined: HashSet<String>,
    /// Anything may have changed, the catalog and the session too.
    pub is_lost: bool,
    /// Any row may have changed.
    pub are_rows_lost: bool,
    pub has_triggers: bool,
    /// The changes that have set off triggers, and whether their code has been read.
    fired: Vec<(Arc<Table>, Event, bool)>,
    pub gone: Keys,
    pub changed: Keys,
}

#[derive(Default)]
pub(super) struct Written {
    /// Which rows changed isn't known.
    pub is_opaque: bool,
    pub has_new_rows: bool,
    /// In lower case.
    pub columns: HashSet<String>,
}

impl History {
    pub fn write(&mut self, table: &Name) -> &mut Written {
        self.tables.entry(table.name.to_lowercase()).or_default()
    }

    fn of(&self, table: &Name) -> Option<&Written> {
        self.tables.get(&table.name.to_lowercase())
    }

    pub fn fire(&mut self, table: &Arc<Table>, event: Event) {
        let is_known = self.fired.iter().any(|(other, fired, _)| other.name == table.name && *fired == event);
        if !is_known && table.triggers(event).next().is_some() {
            self.fired.push((table.clone(), event, false));
        }
    }

    /// Adds what the triggers so far may write. Only a later statement needs that.
    pub async fn follow_triggers(&mut self, db: &mut Db<'_>) -> Result<()> {
        for (table, event, is_read) in self.fired.iter_mut().filter(|(.., is_read)| !is_read) {
            let effects = triggers::effects(db, &table.object, *event).await?;
            *is_read = true;
            self.are_rows_lost |= effects.is_partial;
            for name in effects.written {
                self.tables.entry(name).or_default().is_opaque = true;
            }
            self.tables.entry(table.name.name.to_lowercase()).or_default().columns.extend(effects.columns);
        }
        Ok(())
    }

    pub fn redefine(&mut self, names: HashSet<String>) {
        self.redefined.extend(names);
    }

    pub fn is_redefined(&self, name: &Name) -> bool {
        self.is_lost || self.redefined.contains(&name.name.to_lowercase())
    }

    pub fn add(&mut self, Group { table, rows, columns, .. }: &Group) {
        let written = self.write(&table.name);
        written.is_opaque |= columns.is_some() && table.key_len == 0;
        let Some(columns) = columns else { return self.gone.add(table, rows) };
        let follows = table.object.columns.iter().filter(|it| it.generated.is_some() || it.on_update.is_some());
        written
            .columns
            .extend(columns.iter().map(|&at| &table.columns[at]).chain(follows).map(|it| it.name.to_lowercase()));
        // Rows are told apart by their keys.
        written.is_opaque |= columns.iter().any(|&at| at < table.key_len);
        self.changed.add(table, rows);
    }

    /// Whether the rows of `table` that are chosen by the columns `words` may be others by then.
    pub fn moves<'w>(&self, table: &Name, words: impl IntoIterator<Item = &'w String>, takes_new_rows: bool) -> bool {
        self.are_rows_lost
            || self.of(table).is_some_and(|written| {
                written.is_opaque
                    || written.has_new_rows && takes_new_rows
                    || words.into_iter().any(|word| written.columns.contains(&word.to_lowercase()))
            })
    }

    pub fn touches(&self, table: &Table) -> bool {
        self.are_rows_lost || self.of(&table.name).is_some()
    }

    /// Whether these foreign keys may lead to other rows by then.
    pub fn relinks(&self, links: &[ForeignKey]) -> bool {
        links.iter().any(|key| {
            self.moves(&key.table, &key.columns, true) || self.moves(&key.target, &key.target_columns, false)
        })
    }

    /// Whether a subquery, a join or a function may see an earlier statement's work.
    pub async fn shows_in(&self, db: &mut Db<'_>, reach: &Reach) -> Result<bool> {
        if self.tables.is_empty() && self.redefined.is_empty() && !self.are_rows_lost {
            return Ok(false);
        }
        for name in &reach.relations {
            let is_written = self.are_rows_lost || self.of(name).is_some() || self.is_redefined(name);
            let shows_others = |table: &Table| {
                let object = &table.object;
                object.kind == ObjectKind::View
                    || object.partitions > 0
                    || !object.parents.is_empty()
                    || !object.heirs.is_empty()
            };
            if db.relation(name).await?.map_or(self.of(name).is_some(), |table| is_written || shows_others(&table)) {
                return Ok(true);
            }
        }
        Ok(!reach.functions.is_empty())
    }
}
