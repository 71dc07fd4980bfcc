//! Checks that an undo meets the rows that the write left, and leaves the rows that the write met.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::limits::{shows_children, spreads, unseen};
use super::script::{self, Line};
use super::{RowChange, UndoData, stamps};
use crate::catalog::{ForeignKey, Name};
use crate::error::{Code, Error, Result};
use crate::impact::StatementImpact;
use crate::impact::db::{Db, Room};
use crate::impact::image::Row;
use crate::impact::survey::{Keys, children};
use crate::impact::table::Table;

/// The undo of one write.
#[derive(Debug)]
pub(crate) struct Reversal {
    data: UndoData,
    tables: Vec<Arc<Table>>,
    lines: Vec<Line>,
    /// What later undos made of rows that their triggers kept from coming back exactly, in order.
    drift: Vec<HashMap<Name, HashMap<Row, Row>>>,
    /// The foreign keys whose rows the login can't read. The server itself refuses for those.
    hidden: Vec<ForeignKey>,
}

/// The rows that each table holds under the write's keys.
pub(crate) struct Standing(Vec<HashMap<String, Row>>);

fn conflict(what: String) -> Error {
    Error::new(Code::UndoConflict, format!("the undo was refused: {what}"))
        .help("undo any later write to that row first, or restore it with SQL of your own")
}

impl Reversal {
    /// `later` has the data of the undos that were applied to this database after the write, in order.
    pub async fn new(db: &mut Db<'_>, data: UndoData, later: &[UndoData]) -> Result<Self> {
        let unusable = |error: Error| if error.code == Code::NeedsReview { conflict(error.message) } else { error };
        let tables = data.tables(db).await.map_err(unusable)?;
        let mut hidden = Vec::new();
        for (index, table) in tables.iter().enumerate() {
            for key in table.object.referenced_by.iter().filter(|key| !left(table, key, data.changes(index)).is_empty())
            {
                if !shows_children(db, key).await {
                    if spreads(key) {
                        return Err(conflict(unseen(key)));
                    }
                    hidden.push(key.clone());
                }
            }
        }
        let of = |undo: &UndoData| {
            let mut drift: HashMap<Name, HashMap<Row, Row>> = HashMap::new();
            for (table, wanted, became) in &undo.drift {
                drift.entry(table.clone()).or_default().insert(wanted.clone(), became.clone());
            }
            drift
        };
        let drift = later.iter().map(of).collect();
        Ok(Self { lines: script::write(db.dialect, &data, &tables), data, tables, drift, hidden })
    }

    pub fn sql(&self) -> String {
        script::text(&self.lines)
    }

    pub fn statements(&self) -> Vec<StatementImpact> {
        self.lines.iter().map(|(_, impact)| impact.clone()).collect()
    }

    async fn standing(&self, db: &mut Db<'_>) -> Result<Standing> {
        let mut all = Vec::new();
        for (index, table) in self.tables.iter().enumerate() {
            let keys: Vec<_> = self.data.net(index, table).into_values().map(|net| net.row).collect();
            all.push(db.again(table, &keys).await?.into_iter().map(|row| (table.key(&row).to_owned(), row)).collect());
        }
        Ok(Standing(all))
    }

    /// What later undos have made of `row`. Only the last form counts: a column that passed for a stamp may be data,
    /// and then an earlier form is someone's change.
    fn latest<'r>(&'r self, table: &Table, row: &'r Row) -> &'r Row {
        self.drift.iter().fold(row, |row, undo| undo.get(&table.name).and_then(|rows| rows.get(row)).unwrap_or(row))
    }

    /// Refuses if a row has changed since the write, or one that the write never touched refers to its rows.
    pub async fn check(&self, db: &mut Db<'_>) -> Result<Standing> {
        let (standing, dialect, mut own) = (self.standing(db).await?, db.dialect, Keys::default());
        for (index, (table, now)) in self.tables.iter().zip(&standing.0).enumerate() {
            let net = self.data.net(index, table);
            for (key, net) in &net {
                let fate = match (net.after, now.get(*key)) {
                    (Some(left), Some(now)) if self.latest(table, left) != now => "has changed since",
                    (Some(_), None) => "has been deleted since",
                    (None, Some(_)) => "has been added since",
                    _ => continue,
                };
                return Err(conflict(format!("{} {fate}", table.row_name(dialect, net.row))));
            }
            // A collation can take another spelling for the same key.
            if let Some(row) = now.iter().find(|(key, _)| !net.contains_key(key.as_str())).map(|(_, row)| row) {
                return Err(conflict(format!("{} has been added since", table.row_name(dialect, row))));
            }
            own.add(table, now.values());
        }
        for (index, table) in self.tables.iter().enumerate() {
            for key in &table.object.referenced_by {
                if self.hidden.contains(key) {
                    continue;
                }
                let parents = left(table, key, self.data.changes(index));
                let Some(child) = db.known.tables.get(&key.table).cloned().flatten().filter(|_| !parents.is_empty())
                else {
                    continue;
                };
                // The parents are locked, so no child can join them.
                let list =
                    child.images(dialect, "c", if child.key_len == 0 { child.columns.len() } else { child.key_len });
                let locks = if child.can_lock { db.locks() } else { ("", "") };
                for query in children(db, table, key, &parents, &list, locks)? {
                    let found = db.read(&query, Room { rows: Room::FULL.rows + 1, ..Room::FULL }).await?;
                    if let Some(row) = found.rows.iter().find(|row| !own.has(&child, row)) {
                        let (row, parent) = (child.row_name(dialect, row), &table.name.name);
                        return Err(conflict(format!(
                            "{row} refers to a row of {parent} that it would remove or re-key"
                        )));
                    }
                }
            }
        }
        Ok(standing)
    }

    /// Refuses unless every row is back. It gives the data that reverses this undo, and a note of any new stamps.
    pub async fn verify(&self, db: &mut Db<'_>, was: Standing) -> Result<(UndoData, Option<String>)> {
        let (now, mut redo) =
            (self.standing(db).await?, UndoData { tables: self.data.tables.clone(), ..UndoData::default() });
        let has_triggers = self.tables.iter().any(|table| table.has_triggers());
        let mut stamped = BTreeSet::new();
        for (index, (table, now)) in self.tables.iter().zip(&now.0).enumerate() {
            for (key, net) in self.data.net(index, table) {
                let refusal = |how: &str| {
                    let row = table.row_name(db.dialect, net.row);
                    conflict(format!("{row} didn't come back exactly as it was{how}"))
                        .help("nothing was changed; look at the table's triggers, and restore it with SQL of your own")
                };
                match (net.before, now.get(key)) {
                    (wanted, now) if wanted == now => {}
                    (Some(wanted), Some(now)) if has_triggers => {
                        let drift = stamps::drift(table, wanted, was.0[index].get(key), now);
                        if !drift.data.is_empty() {
                            return Err(refusal(&format!(": triggers left other values in {}", drift.data.join(", "))));
                        }
                        stamped.extend(drift.stamps);
                        redo.drift.push((table.name.clone(), wanted.clone(), now.clone()));
                    }
                    _ => return Err(refusal("")),
                }
            }
        }
        // Its own undo takes the same steps the other way, from and to the rows as they really were.
        let swapped = |change: &RowChange| RowChange { before: change.after.clone(), after: change.before.clone() };
        let step = |step: &Vec<(usize, Vec<RowChange>)>| {
            step.iter().map(|(at, it)| (*at, it.iter().map(swapped).collect())).collect()
        };
        redo.steps = self.data.steps.iter().rev().map(step).collect();
        for (index, (table, (was, now))) in self.tables.iter().zip(was.0.into_iter().zip(now.0)).enumerate() {
            redo.replace_first(index, table, was);
            redo.replace_last(index, table, now);
        }
        let (rows, columns) = (redo.drift.len(), Vec::from_iter(stamped).join(", "));
        Ok((redo, (rows > 0).then(|| format!("Triggers set other values in {rows} restored row(s): {columns}."))))
    }
}

/// The rows whose values under a foreign key the undo takes away.
fn left<'a>(table: &Table, key: &ForeignKey, changes: impl Iterator<Item = &'a RowChange>) -> Vec<&'a Row> {
    let columns = table.positions(&key.target_columns);
    let leaves = |change: &'a RowChange| {
        let after = change.after.as_ref()?;
        change
            .before
            .as_ref()
            .is_none_or(|before| columns.iter().any(|&at| before.cell(at) != after.cell(at)))
            .then_some(after)
    };
    changes.filter_map(leaves).collect()
}
