//! Finds the very rows that a statement touches, and follows foreign keys from them.

use std::collections::{HashMap, HashSet, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use super::db::{Db, Room};
use super::image::Row;
use super::table::Table;
use super::{Cascade, Fate, doubt};
use crate::catalog::{Action, ForeignKey, Name};
use crate::error::Result;

/// The keys of some rows of each table.
#[derive(Debug, Clone, Default)]
pub(crate) struct Keys(HashMap<Name, HashSet<String>>);

impl Keys {
    pub fn of(&self, table: &Name) -> Option<&HashSet<String>> {
        self.0.get(table).filter(|keys| !keys.is_empty())
    }

    /// The tables that have any.
    pub fn tables(&self) -> impl Iterator<Item = &Name> {
        self.0.iter().filter(|(_, keys)| !keys.is_empty()).map(|(name, _)| name)
    }

    pub fn has(&self, table: &Table, row: &Row) -> bool {
        self.of(&table.name).is_some_and(|keys| keys.contains(table.key(row)))
    }

    pub fn add<'r>(&mut self, table: &Table, rows: impl IntoIterator<Item = &'r Row>) {
        self.0.entry(table.name.clone()).or_default().extend(rows.into_iter().map(|row| table.key(row).to_owned()));
    }
}

/// Rows of one table that share a fate.
#[derive(Debug)]
pub(crate) struct Group {
    pub table: Arc<Table>,
    pub rows: Vec<Row>,
    /// The columns that change, or `None` if the rows are deleted.
    pub columns: Option<Vec<usize>>,
    /// How they were reached, unless they are the statement's own.
    pub cascade: Option<Cascade>,
}

/// What the guard lets a survey find.
pub(crate) type Check<'a> = &'a (dyn Fn(&Group) -> Result<()> + Sync);

pub(crate) struct Survey<'a> {
    /// The statement's own rows come first.
    pub groups: Vec<Group>,
    pub blockers: Vec<Cascade>,
    /// The foreign keys that were looked at.
    pub links: Vec<ForeignKey>,
    pub room: Room,
    pub seen: Keys,
    deleted: Keys,
    /// Rows that earlier statements will have deleted.
    gone: &'a Keys,
    check: Check<'a>,
}

/// A foreign key to follow from some rows of a group.
struct Step {
    key: ForeignKey,
    action: Action,
    group: usize,
    rows: Vec<Range<usize>>,
}

pub(crate) fn fate(action: Action, is_delete: bool, key: &ForeignKey) -> Result<Fate> {
    Ok(match action {
        Action::NoAction | Action::Restrict => Fate::Blocks,
        Action::Cascade if is_delete => Fate::Deleted,
        Action::Cascade => Fate::Updated,
        Action::SetNull => Fate::SetNull,
        Action::SetDefault => Fate::SetDefault,
        Action::Unknown => {
            return Err(doubt(format!("the login isn't shown what a foreign key of {} does", key.table.name)));
        }
    })
}

/// The condition that joins the parent `p` and the child `c`. The parent's collation decides, as it does for the key.
pub(crate) fn link(db: &Db<'_>, key: &ForeignKey) -> String {
    let pair =
        |(parent, child): (&String, &String)| format!("p.{} = c.{}", db.dialect.quote(parent), db.dialect.quote(child));
    key.target_columns.iter().zip(&key.columns).map(pair).collect::<Vec<_>>().join(" AND ")
}

/// Queries for `list` of the rows `c` that refer to these parents.
pub(crate) fn children(
    db: &Db<'_>,
    parent: &Table,
    key: &ForeignKey,
    rows: &[&Row],
    list: &str,
    (hint, clause): (&str, &str),
) -> Result<Vec<String>> {
    let columns = parent.positions(&key.target_columns);
    if columns.len() != key.columns.len() {
        return Err(doubt(format!("a foreign key of {} names columns that aren't there", key.table.name)));
    }
    let (child, link) = (key.table.quoted(db.dialect), link(db, key));
    let query = |matching| {
        format!("SELECT {list} FROM {} p JOIN {child} c{hint} ON {link} WHERE {matching}{clause}", parent.quoted)
    };
    Ok(parent.matching(db.dialect, "p", &columns, rows.iter().copied()).into_iter().map(query).collect())
}

impl<'a> Survey<'a> {
    pub fn new(room: Room, gone: &'a Keys, check: Check<'a>) -> Self {
        let (seen, deleted) = (Keys::default(), Keys::default());
        Self { groups: Vec::new(), blockers: Vec::new(), links: Vec::new(), room, seen, deleted, gone, check }
    }

    /// Adds the rows of a group that no other has. It says whether all were new.
    pub fn add(&mut self, mut group: Group) -> Result<bool> {
        let (table, mut are_new) = (&group.table, true);
        let (gone, deleted) = (self.gone.of(&table.name), self.deleted.of(&table.name));
        let seen = self.seen.0.entry(table.name.clone()).or_default();
        seen.reserve(group.rows.len());
        let mut twins = Vec::new();
        group.rows.retain(|row| {
            let key = table.key(row);
            if gone.is_some_and(|keys| keys.contains(key)) || deleted.is_some_and(|keys| keys.contains(key)) {
                return false;
            }
            // Rows without a key can be alike, and then one query finds them all.
            let has_key = table.has_key(row);
            let is_new = if has_key { seen.insert(key.to_owned()) } else { !seen.contains(key) };
            twins.extend((!has_key).then(|| key.to_owned()));
            are_new &= is_new;
            is_new
        });
        seen.extend(twins);
        (self.check)(&group)?;
        group.rows.iter().try_for_each(|row| self.room.take(row))?;
        if group.columns.is_none() && (!table.object.referenced_by.is_empty() || group.cascade.is_some()) {
            self.deleted.add(table, &group.rows);
        }
        if let Some(cascade) = &mut group.cascade {
            cascade.rows = group.rows.len() as u64;
        }
        self.groups.push(group);
        Ok(are_new)
    }

    /// Follows foreign keys from the first group. `moves` says whether a row's value changes in any of some columns.
    pub async fn follow(&mut self, db: &mut Db<'_>, moves: &(dyn Fn(&Row, &[usize]) -> bool + Sync)) -> Result<()> {
        let mut steps = self.steps(0, moves);
        if steps.is_empty() || !db.enforces_keys().await? {
            return Ok(());
        }
        // Deleted rows are found first and blockers last, since a row that goes neither changes nor blocks.
        let rank = |step: &Step, groups: &[Group]| match step.action {
            Action::Cascade if groups[step.group].columns.is_none() => 0,
            Action::NoAction | Action::Restrict => 2,
            _ => 1,
        };
        while let Some(next) = (0..steps.len()).min_by_key(|&at| rank(&steps[at], &self.groups))
            && let Some(step) = steps.remove(next)
        {
            let groups = self.groups.len();
            self.take(db, step).await?;
            if self.groups.len() > groups {
                steps.extend(self.steps(groups, &|_, _| true));
            }
        }
        Ok(())
    }

    fn steps(&self, index: usize, moves: &dyn Fn(&Row, &[usize]) -> bool) -> VecDeque<Step> {
        let Group { table, rows, columns, .. } = &self.groups[index];
        let step = |key: &ForeignKey, action, rows| Step { key: key.clone(), action, group: index, rows };
        let mut steps: VecDeque<_> = match columns {
            None => {
                let all = || std::iter::once(0..rows.len()).filter(|all| !all.is_empty()).collect();
                table.object.referenced_by.iter().map(|key| step(key, key.on_delete, all())).collect()
            }
            Some(columns) => {
                let moved = |key: &ForeignKey| {
                    let referred = table.positions(&key.target_columns);
                    (0..rows.len()).filter(|&at| moves(&rows[at], &referred)).map(|at| at..at + 1).collect()
                };
                table.referrers(columns).map(|key| step(key, key.on_update, moved(key))).collect()
            }
        };
        steps.retain(|step| !step.rows.is_empty());
        steps
    }

    async fn take(&mut self, db: &mut Db<'_>, Step { key, action, group, rows }: Step) -> Result<()> {
        let parent = &self.groups[group];
        let fate = fate(action, parent.columns.is_none(), &key)?;
        let level = parent.cascade.as_ref().map_or(1, |cascade| cascade.level + 1);
        let mut cascade = Cascade { level, table: key.table.clone(), parent: parent.table.name.clone(), fate, rows: 0 };
        let parents: Vec<_> = rows.into_iter().flat_map(|range| &parent.rows[range]).collect();
        self.links.push(key.clone());
        if fate == Fate::Blocks {
            // The server finds these by itself.
            if !db.is_writing {
                cascade.rows = self.blocking(db, &parent.table, &key, &parents).await?;
                self.blockers.extend((cascade.rows > 0).then_some(cascade));
            }
            return Ok(());
        }
        let table = db.table(&key.table).await?;
        let list = table.images(db.dialect, "c", table.columns.len());
        let rows = db.rows(&children(db, &parent.table, &key, &parents, &list, db.locks())?).await?;
        let columns = (fate != Fate::Deleted).then(|| table.positions(&key.columns));
        let leads_on = columns.as_ref().is_some_and(|columns| table.referrers(columns).next().is_some());
        if !self.add(Group { table, rows, columns, cascade: Some(cascade) })? && leads_on {
            return Err(doubt(format!("foreign keys change the same rows of {} in two ways", key.table.name)));
        }
        Ok(())
    }

    async fn blocking(&self, db: &mut Db<'_>, parent: &Table, key: &ForeignKey, parents: &[&Row]) -> Result<u64> {
        if let Some(why) = db.blind(&key.table).await? {
            return Err(doubt(format!("{} {why}", key.table.name)));
        }
        let mut count = 0;
        if self.deleted.of(&key.table).is_none() && self.gone.of(&key.table).is_none() {
            for query in children(db, parent, key, parents, "COUNT(*)", ("", ""))? {
                count += db.number(&query).await?;
            }
            return Ok(count);
        }
        let table = db.table(&key.table).await?;
        let list = table.images(db.dialect, "c", table.columns.len());
        let rows = db.rows(&children(db, parent, key, parents, &list, ("", ""))?).await?;
        Ok(rows.iter().filter(|row| !self.deleted.has(&table, row) && !self.gone.has(&table, row)).count() as u64)
    }

    pub fn cascades(&self) -> Vec<Cascade> {
        let found = self.groups.iter().filter_map(|group| group.cascade.clone());
        summed(found.chain(self.blockers.iter().cloned()))
    }
}

/// One entry for each level, table and fate that has rows.
pub(crate) fn summed(cascades: impl Iterator<Item = Cascade>) -> Vec<Cascade> {
    let mut all: Vec<_> = cascades.filter(|cascade| cascade.rows > 0).collect();
    let place = |it: &Cascade| (it.level, it.table.clone(), it.fate, it.parent.clone());
    all.sort_by_key(place);
    all.dedup_by(|later, first| {
        let is_same = place(later) == place(first);
        first.rows += if is_same { later.rows } else { 0 };
        is_same
    });
    all
}
