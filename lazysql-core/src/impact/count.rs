//! Counts a statement's rows and cascades on the server, where they are too many to list.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use super::db::Db;
use super::plan::Chosen;
use super::survey::{fate, link, summed};
use super::table::Table;
use super::{Cascade, Fate, Size, doubt};
use crate::catalog::{ForeignKey, Name};
use crate::error::Result;

/// A larger table isn't counted, so that a keyed write's preview stays quick.
const COUNTED_ROWS: u64 = 100_000;
/// The most ways along foreign keys that are followed.
const MAX_PATHS: usize = 100;

#[derive(Debug, Clone, Default)]
pub(crate) struct Counts {
    pub rows: u64,
    pub cascades: Vec<Cascade>,
    pub links: Vec<ForeignKey>,
}

pub(super) async fn size(db: &mut Db<'_>, table: &Table) -> Result<Size> {
    let estimate = table.object.rows.filter(|rows| *rows > COUNTED_ROWS);
    if let Some(rows) = estimate {
        return Ok(if table.object.rows_exact { Size::Exactly(rows) } else { Size::About(rows) });
    }
    let start = db.dialect.first_rows(&format!("1 AS one FROM {}", table.quoted), COUNTED_ROWS + 1);
    Ok(match db.number(&format!("SELECT COUNT(*) FROM ({start}) counted")).await? {
        rows if rows > COUNTED_ROWS => Size::MoreThan(COUNTED_ROWS),
        rows => Size::Exactly(rows),
    })
}

/// The key's columns and those that others refer to.
fn linking(db: &Db<'_>, table: &Table, alias: &str) -> String {
    let is_needed = |&at: &usize| at < table.key_len || table.referrers(&[at]).next().is_some();
    let names: Vec<_> =
        (0..table.columns.len()).filter(is_needed).map(|at| table.column(db.dialect, alias, at)).collect();
    if names.is_empty() { "1 AS one".to_owned() } else { names.join(", ") }
}

/// The queries that have found rows of one table, and how many they found between them.
#[derive(Default)]
struct Found(Vec<String>, u64);

pub(super) async fn count(db: &mut Db<'_>, chosen: &Chosen) -> Result<Counts> {
    let (table, selection) = (&chosen.table, &chosen.selection);
    let list =
        format!("{}{}", if selection.is_joined { "DISTINCT " } else { "" }, linking(db, table, &selection.alias));
    let counted = |query: &str| format!("{}SELECT COUNT(*) FROM ({query}) counted", selection.with);
    let locks = if table.can_lock { db.locks() } else { ("", "") };
    let mut counts = Counts { rows: db.number(&counted(&chosen.query(db, &list, locks))).await?, ..Counts::default() };
    if counts.rows == 0 || table.object.referenced_by.is_empty() || !db.enforces_keys().await? {
        return Ok(counts);
    }
    let too_many = || doubt("it changes keys that others refer to, in too many rows to follow");
    if let Some(columns) = chosen.columns() {
        return if table.referrers(&columns).next().is_some() { Err(too_many()) } else { Ok(counts) };
    }
    let own = chosen.query(db, &list, ("", ""));
    let mut found = HashMap::from([(table.name.clone(), Found(vec![own.clone()], counts.rows))]);
    let steps = |table: &Arc<Table>, query: &str, level| {
        table.object.referenced_by.iter().map(|key| (key.clone(), query.to_owned(), level)).collect::<Vec<_>>()
    };
    let mut queue = VecDeque::from(steps(table, &own, 1));
    let rank = |key: &ForeignKey| fate(key.on_delete, true, key).ok();
    while let Some(next) = (0..queue.len()).min_by_key(|&at| rank(&queue[at].0))
        && let Some((key, parents, level)) = queue.remove(next)
    {
        let fate = fate(key.on_delete, true, &key)?;
        counts.links.push(key.clone());
        if fate == Fate::Blocks && db.is_writing {
            continue;
        }
        let child = db.table(&key.table).await?;
        let query = format!(
            "SELECT {} FROM ({parents}) p JOIN {} c ON {}",
            linking(db, &child, "c"),
            child.quoted,
            link(db, &key)
        );
        let Found(queries, total) = found.entry(child.name.clone()).or_default();
        if counts.links.len() > MAX_PATHS || child.key_len == 0 && !queries.is_empty() {
            return Err(doubt(format!("foreign keys lead to {} in too many ways to count", child.name.name)));
        }
        // The statement's own query may have a LIMIT.
        let all = queries.iter().chain([&query]).map(|query| format!("SELECT * FROM ({query}) part"));
        let rows = db.number(&counted(&all.collect::<Vec<_>>().join(" UNION "))).await?.saturating_sub(*total);
        counts.cascades.push(Cascade { level, table: child.name.clone(), parent: key.target.clone(), fate, rows });
        if rows == 0 || fate == Fate::Blocks {
            continue;
        }
        if fate == Fate::Deleted {
            queue.extend(steps(&child, &query, level + 1));
        } else if child.referrers(&child.positions(&key.columns)).next().is_some() {
            return Err(too_many());
        }
        queries.push(query);
        *total += rows;
    }
    counts.cascades = summed(counts.cascades.into_iter());
    Ok(counts)
}

impl Counts {
    /// The rows that cascades write in a table.
    pub fn written(&self, table: &Name) -> u64 {
        self.cascades.iter().filter(|it| it.table == *table && it.fate != Fate::Blocks).map(|it| it.rows).sum()
    }
}
