//! The guard around UPDATE and DELETE.

use std::collections::HashMap;

use super::{Before, compare, lost, reread, tripped};
use crate::error::Result;
use crate::impact::db::Db;
use crate::impact::image::Row;
use crate::impact::plan::{Chosen, Moves};
use crate::impact::survey::{Group, Keys, Survey};
use crate::impact::table::Table;
use crate::undo::{RowChange, Touched};

pub(super) async fn before(
    db: &mut Db<'_>,
    chosen: &Chosen,
    survey: &mut Survey<'_>,
    before: &mut Before,
) -> Result<()> {
    before.moves = chosen.survey(db, survey).await?;
    if chosen.is_ambiguous && chosen.assignments.is_some() && chosen.table.key_len > 0 {
        before.bystanders = chosen.bystanders(db).await?;
        before.bystanders.iter_mut().for_each(|rows| rows.retain(|row| !survey.seen.has(&chosen.table, row)));
    }
    Ok(())
}

pub(super) async fn after(db: &mut Db<'_>, chosen: &Chosen, before: Before, affected: u64) -> Result<Touched> {
    let Before { groups, moves, bystanders, .. } = before;
    let (table, mut groups) = (&chosen.table, groups.into_iter());
    let Some(mut own) = groups.next() else { return Ok(Vec::new()) };
    let others = || {
        tripped("it took other rows than the preview showed")
            .help("send it again; give a LIMIT an ORDER BY that ends in the key")
    };
    let written_here = db.dialect.habits().written_here.filter(|_| moves.is_empty() && chosen.assignments.is_some());
    let keys = written_here.map(|_| table.matching(db.dialect, "", &table.key_positions(), &own.rows));
    let mut changes = moved(db, table, &mut own, &moves).await?;
    changes.extend(reread(db, own).await?.1);
    // The server only says how many rows it took. Unless all of those show a change, other signs must tell which.
    let mut seen = changes.len() as u64;
    if seen < affected && chosen.assignments.is_some() {
        if let Some((condition, keys)) = written_here.zip(keys) {
            seen = 0;
            for keys in keys {
                seen +=
                    db.number(&format!("SELECT COUNT(*) FROM {} WHERE {keys} AND {condition}", table.quoted)).await?;
            }
        } else if let Some(rows) = bystanders {
            let now = db.again(table, &rows.iter().collect::<Vec<_>>()).await?;
            seen = if compare(table, rows, now).is_empty() { affected } else { 0 };
        } else if !chosen.is_ambiguous {
            seen = affected;
        }
    }
    if seen < affected {
        return Err(others());
    }
    let is_lost = |change: &RowChange| change.after.is_none();
    if chosen.assignments.is_some() && changes.iter().any(is_lost) {
        return Err(lost(format!("a changed row of {} can't be found by its key", table.name.name)));
    }
    let mut touched = vec![(table.clone(), changes)];
    for group in groups.filter(|group| !group.rows.is_empty()) {
        let stays = group.columns.is_some();
        let (table, changes) = reread(db, group).await?;
        if stays && changes.iter().any(is_lost) {
            return Err(lost(format!("a foreign key changed the keys of {}", table.name.name)));
        }
        touched.push((table, changes));
    }
    Ok(touched)
}

/// Takes the rows whose keys change out of a group, and finds them under their new ones.
async fn moved(db: &mut Db<'_>, table: &Table, own: &mut Group, moves: &Moves) -> Result<Vec<RowChange>> {
    let key = |row: &Row| row.texts(0..table.key_len).map(|texts| texts.join("\0"));
    let new = |row: &Row| moves.get(table.key(row)).filter(|new| key(new) != key(row));
    let rows: Vec<_> = own.rows.extract_if(.., |row| !moves.is_empty() && new(row).is_some()).collect();
    let found = db.again(table, &rows.iter().filter_map(new).collect::<Vec<_>>()).await?;
    let (mut old, mut taken) = (Keys::default(), Keys::default());
    old.add(table, &rows);
    taken.add(table, &found);
    // `IGNORE` leaves a row where it was, and then its new key is another row's.
    let left = db.again(table, &rows.iter().collect::<Vec<_>>()).await?;
    let mut found: HashMap<_, _> = found.into_iter().map(|row| (key(&row), row)).collect();
    if left.iter().any(|row| old.has(table, row) && !taken.has(table, row)) {
        return Err(lost(format!("a row of {} didn't get the key that it was given", table.name.name)));
    }
    let change = |row: Row| RowChange { after: new(&row).and_then(|new| found.remove(&key(new))), before: Some(row) };
    Ok(rows.into_iter().map(change).collect())
}
