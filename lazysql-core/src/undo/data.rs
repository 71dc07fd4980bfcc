//! The rows that a write changed.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::catalog::Name;
use crate::error::{Code, Error, Result};
use crate::impact::db::Db;
use crate::impact::image::Row;
use crate::impact::table::Table;

/// What an undo needs. It holds the database's own data, so a store must keep it private.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct UndoData {
    pub(super) tables: Vec<Layout>,
    /// For each statement, the changes to each table by its index.
    pub(super) steps: Vec<Vec<(usize, Vec<RowChange>)>>,
    /// For an undo: rows that triggers kept from coming back exactly, as they should have been and as they became.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) drift: Vec<(Name, Row, Row)>,
}

/// What the cells of a table's rows mean.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Layout {
    name: Name,
    /// Names and types.
    columns: Vec<(String, String)>,
    key: usize,
}

/// One row. It has no `before` if it was inserted, and no `after` if it was deleted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct RowChange {
    #[serde(rename = "b", default, skip_serializing_if = "Option::is_none")]
    pub before: Option<Row>,
    #[serde(rename = "a", default, skip_serializing_if = "Option::is_none")]
    pub after: Option<Row>,
}

/// One statement's changes.
pub(crate) type Touched = Vec<(Arc<Table>, Vec<RowChange>)>;

/// What one key held before the whole write, and after it.
pub(super) struct Net<'a> {
    /// Any row with that key.
    pub row: &'a Row,
    pub before: Option<&'a Row>,
    pub after: Option<&'a Row>,
}

impl RowChange {
    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.before.iter().chain(&self.after)
    }
}

impl Layout {
    fn of(table: &Table) -> Self {
        let columns = table.columns.iter().map(|column| (column.name.clone(), column.type_name.clone())).collect();
        Self { name: table.name.clone(), columns, key: table.key_len }
    }
}

impl UndoData {
    pub(crate) fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    pub(crate) fn add(&mut self, touched: Touched) {
        let mut step: Vec<(usize, Vec<RowChange>)> = Vec::new();
        for (table, changes) in touched.into_iter().filter(|(_, changes)| !changes.is_empty()) {
            let index = self.tables.iter().position(|layout| layout.name == table.name).unwrap_or_else(|| {
                self.tables.push(Layout::of(&table));
                self.tables.len() - 1
            });
            match step.iter_mut().find(|(other, _)| *other == index) {
                Some((_, known)) => known.extend(changes),
                None => step.push((index, changes)),
            }
        }
        self.steps.extend((!step.is_empty()).then_some(step));
    }

    /// The tables as they are now, which must be laid out as they were.
    pub(super) async fn tables(&self, db: &mut Db<'_>) -> Result<Vec<Arc<Table>>> {
        let mut tables = Vec::new();
        for layout in &self.tables {
            let table = db.table(&layout.name).await?;
            if Layout::of(&table) != *layout {
                let cause = format!("the columns or the key of {} have changed since", layout.name.name);
                return Err(Error::new(Code::UndoConflict, cause).help("nothing was changed; restore the rows by hand"));
            }
            tables.push(table);
        }
        Ok(tables)
    }

    pub(super) fn changes(&self, table: usize) -> impl Iterator<Item = &RowChange> {
        self.steps.iter().flatten().filter(move |(index, _)| *index == table).flat_map(|(_, changes)| changes)
    }

    /// Every key of a table that the write touched.
    pub(super) fn net<'a>(&'a self, index: usize, table: &Table) -> BTreeMap<&'a str, Net<'a>> {
        let mut net = BTreeMap::new();
        for (_, changes) in self.steps.iter().flatten().filter(|(other, _)| *other == index) {
            // A statement may give one row the key that it took from another.
            for row in changes.iter().filter_map(|change| change.before.as_ref()) {
                net.entry(table.key(row)).or_insert(Net { row, before: Some(row), after: None }).after = None;
            }
            for row in changes.iter().filter_map(|change| change.after.as_ref()) {
                net.entry(table.key(row)).or_insert(Net { row, before: None, after: None }).after = Some(row);
            }
        }
        net
    }

    /// Makes these rows, by key, the ones that the write met.
    pub(super) fn replace_first(&mut self, index: usize, table: &Table, rows: HashMap<String, Row>) {
        let changes = self.steps.iter_mut().flatten().filter(|(other, _)| *other == index).flat_map(|(_, it)| it);
        replace(table, changes.filter_map(|change| change.before.as_mut()), rows);
    }

    /// Makes these rows, by key, the ones that the write left.
    pub(super) fn replace_last(&mut self, index: usize, table: &Table, rows: HashMap<String, Row>) {
        let changes = self.steps.iter_mut().rev().flatten().filter(|(other, _)| *other == index).flat_map(|(_, it)| it);
        replace(table, changes.filter_map(|change| change.after.as_mut()), rows);
    }

    /// Makes the data final: a later statement's triggers may have changed an earlier one's rows.
    pub(crate) async fn seal(&mut self, db: &mut Db<'_>) -> Result<()> {
        let tables = self.tables(db).await?;
        let has_triggers = db.known.tables.values().flatten().any(|table| table.has_triggers());
        for (index, table) in
            tables.iter().enumerate().filter(|_| has_triggers && self.steps.len() > 1).collect::<Vec<_>>()
        {
            let rows: Vec<_> = self.net(index, table).into_values().filter_map(|net| net.after).collect();
            let now = db.again(table, &rows).await?;
            self.replace_last(index, table, now.into_iter().map(|row| (table.key(&row).to_owned(), row)).collect());
        }
        super::limits::check_size(db.dialect, self, &tables)
    }
}

fn replace<'a>(table: &Table, old: impl Iterator<Item = &'a mut Row>, mut new: HashMap<String, Row>) {
    for row in old {
        if let Some(other) = new.remove(table.key(row)) {
            *row = other;
        }
    }
}
