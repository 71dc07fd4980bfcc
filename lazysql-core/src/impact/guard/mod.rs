//! Holds each statement to its preview inside the write's transaction, and keeps what it changed.

mod edit;
mod insert;

use std::collections::HashMap;

use super::count::{Counts, count};
use super::db::{Db, Room};
use super::image::Row;
use super::plan::{Chosen, Moves, Plan, Preview, Work};
use super::survey::{Group, Keys, Survey};
use super::table::Table;
use super::{Fate, RowSql};
use crate::error::{Code, Error, Result};
use crate::review::Terms;
use crate::undo::{RowChange, UndoData};

pub(crate) struct RowGuard<'a> {
    preview: &'a Preview,
    /// The rows that unguarded statements may still change, and the ceiling itself.
    ceiling: Option<(u64, u64)>,
    /// What an undo needs, if one was promised.
    pub data: Option<UndoData>,
    room: Room,
    /// The rows that the write itself has added.
    added: Keys,
}

/// What the guard saw before a statement ran.
#[derive(Default)]
pub(crate) struct Before {
    groups: Vec<Group>,
    moves: Moves,
    /// Rows that an ambiguous limit may have taken instead.
    bystanders: Option<Vec<Row>>,
    arrivals: Option<insert::Arrivals>,
    /// What to add to the statement's text so that it returns its rows' keys, and how many columns that is.
    pub returning: Option<(String, usize)>,
}

pub(crate) fn tripped(what: impl std::fmt::Display) -> Error {
    Error::new(Code::RowGuard, format!("the row guard stopped the write: {what}"))
        .help("the data changed after the preview; send the write again for a fresh one")
}

fn lost(why: impl std::fmt::Display) -> Error {
    Error::new(Code::NotUndoable, format!("the write was approved as one that can be undone, but {why}"))
        .help("send it again in a simpler form, or have the reviewer approve it without undo")
}

impl<'a> RowGuard<'a> {
    pub fn new(preview: &'a Preview, terms: Terms) -> Self {
        let data = (preview.impact.undoable && !terms.without_undo).then(UndoData::default);
        Self {
            preview,
            ceiling: terms.ceiling.map(|rows| (rows, rows)),
            data,
            room: Room::FULL,
            added: Keys::default(),
        }
    }

    /// A setting that must come before the transaction.
    pub fn setting(&self, dialect: &dyn RowSql) -> Option<&'static str> {
        let traces_inserts = self.preview.plans.iter().any(|plan| matches!(plan.work, Work::Insert(_)));
        dialect.habits().isolation.filter(|_| traces_inserts)
    }

    /// The plan for a statement, unless nothing needs it.
    fn plan(&self, index: usize) -> Option<&'a Plan> {
        self.preview.plans.get(index).filter(|plan| plan.most.is_some() || self.data.is_some())
    }

    /// Locks and checks the rows that a statement is about to touch.
    pub async fn before(&mut self, db: &mut Db<'_>, index: usize) -> Result<Before> {
        let Some(plan) = self.plan(index) else { return Ok(Before::default()) };
        let (dialect, added, none) = (db.dialect, &self.added, Keys::default());
        let check = |group: &Group| {
            let Some(keys) = &plan.keys else { return Ok(()) };
            let (table, allowed) = (&group.table, keys.of(&group.table.name));
            match group
                .rows
                .iter()
                .find(|row| !allowed.is_some_and(|keys| keys.contains(table.key(row))) && !added.has(table, row))
            {
                Some(row) => Err(tripped(format!(
                    "it would touch {}, which the preview didn't cover",
                    table.row_name(dialect, row)
                ))),
                None => Ok(()),
            }
        };
        let (mut survey, mut before) = (Survey::new(self.room, &none, &check), Before::default());
        let surveyed = match &plan.work {
            Work::Nothing => Ok(()),
            Work::Count(chosen, counts) => recount(db, chosen, counts).await,
            Work::Edit(chosen) => edit::before(db, chosen, &mut survey, &mut before).await,
            Work::Insert(incoming) => insert::before(db, incoming, plan.most, &mut survey, &mut before).await,
        };
        surveyed.map_err(|error| match error.code {
            Code::TooLarge | Code::NeedsReview if plan.most.is_some() => tripped(error.message),
            Code::TooLarge | Code::NeedsReview => lost(error.message),
            _ => error,
        })?;
        (self.room, before.groups) = (survey.room, survey.groups);
        Ok(before)
    }

    /// Checks what a statement did. `returned` has the keys that [`Before::returning`] asked for.
    pub async fn after(
        &mut self,
        db: &mut Db<'_>,
        index: usize,
        before: Before,
        affected: Option<u64>,
        overwrites: u64,
        returned: Vec<Row>,
    ) -> Result<()> {
        let Some(plan) = self.plan(index) else { return Ok(()) };
        let own = before.groups.first().map_or(0, |group| group.rows.len() as u64);
        let most = if matches!(plan.work, Work::Edit(_)) { Some(own.min(plan.most.unwrap_or(own))) } else { plan.most };
        if let Some((rows, most)) = affected.zip(most).filter(|(rows, most)| rows > most) {
            return Err(tripped(format!("it changed {rows} row(s), where the preview covered {most}")));
        }
        let changes = match &plan.work {
            Work::Nothing | Work::Count(..) => return Ok(()),
            Work::Edit(chosen) => edit::after(db, chosen, before, affected.unwrap_or(own)).await,
            Work::Insert(incoming) => insert::after(db, incoming, before, affected, overwrites, returned).await,
        };
        let changes = match changes {
            Err(error) if matches!(error.code, Code::NotUndoable | Code::TooLarge) && self.data.is_none() => {
                return Ok(());
            }
            Err(error) if error.code == Code::TooLarge => return Err(lost(error.message)),
            changes => changes?,
        };
        for (table, changes) in &changes {
            let new =
                || changes.iter().filter(|change| change.before.is_none()).filter_map(|change| change.after.as_ref());
            if self.preview.plans.len() > 1 {
                self.added.add(table, new());
            }
            if self.data.is_some() {
                new().try_for_each(|row| self.room.take(row)).map_err(|error| lost(error.message))?;
                if changes.iter().flat_map(RowChange::rows).any(|row| !table.has_key(row)) {
                    return Err(lost(format!("a row of {} has no key", table.name.name)));
                }
            }
        }
        if let Some(data) = &mut self.data {
            data.add(changes);
        }
        Ok(())
    }

    /// Counts an unguarded statement's rows against the reviewer's ceiling.
    pub fn cap(&mut self, index: usize, affected: Option<u64>) -> Result<()> {
        let takes_ceiling = self.preview.impact.statements.get(index).is_some_and(|impact| impact.takes_ceiling);
        let Some((left, ceiling)) = self.ceiling.as_mut().filter(|_| takes_ceiling) else { return Ok(()) };
        let over = match affected {
            Some(rows) if rows <= *left => {
                *left -= rows;
                return Ok(());
            }
            Some(rows) => {
                format!("it changed {} row(s), past the reviewer's ceiling of {ceiling}", *ceiling - *left + rows)
            }
            None => format!("the server gave no count to hold against the reviewer's ceiling of {ceiling}"),
        };
        Err(tripped(over).help("narrow the write, or ask the user whether it should change that many"))
    }

    /// What an undo needs, as things stand just before COMMIT.
    pub async fn finish(&mut self, db: &mut Db<'_>) -> Result<Option<UndoData>> {
        let Some(mut data) = self.data.take().filter(|data| !data.is_empty()) else { return Ok(None) };
        data.seal(db).await.map_err(|error| if error.code == Code::TooLarge { lost(error.message) } else { error })?;
        Ok(Some(data))
    }
}

async fn recount(db: &mut Db<'_>, chosen: &Chosen, previewed: &Counts) -> Result<()> {
    let now = count(db, chosen).await?;
    let cascades = now
        .cascades
        .iter()
        .filter(|it| it.fate != Fate::Blocks)
        .map(|it| (&it.table, now.written(&it.table), previewed.written(&it.table)));
    match [(&chosen.table.name, now.rows, previewed.rows)].into_iter().chain(cascades).find(|(_, now, then)| now > then)
    {
        Some((table, now, then)) => {
            Err(tripped(format!("it would touch {now} row(s) of {}, where the preview covered {then}", table.name)))
        }
        None => Ok(()),
    }
}

/// Pairs rows with what now has their keys, and keeps the pairs that differ.
fn compare(table: &Table, before: Vec<Row>, now: Vec<Row>) -> Vec<RowChange> {
    let is_aligned =
        before.len() == now.len() && before.iter().zip(&now).all(|(old, new)| table.key(old) == table.key(new));
    let now: Vec<Option<Row>> = if is_aligned {
        now.into_iter().map(Some).collect()
    } else {
        let mut by_key: HashMap<_, _> = now.into_iter().map(|row| (table.key(&row).to_owned(), row)).collect();
        before.iter().map(|row| if by_key.is_empty() { None } else { by_key.remove(table.key(row)) }).collect()
    };
    let differing = before.into_iter().zip(now).filter(|(old, new)| Some(old) != new.as_ref());
    differing.map(|(old, after)| RowChange { before: Some(old), after }).collect()
}

/// What became of a group's rows.
async fn reread(db: &mut Db<'_>, group: Group) -> Result<(std::sync::Arc<Table>, Vec<RowChange>)> {
    let Group { table, rows, .. } = group;
    if rows.iter().any(|row| !table.has_key(row)) {
        return Err(lost(format!("a row of {} has no key", table.name.name)));
    }
    let now = db.again(&table, &rows.iter().collect::<Vec<_>>()).await?;
    let changes = compare(&table, rows, now);
    Ok((table, changes))
}
