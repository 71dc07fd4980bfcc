//! The guard around INSERT, REPLACE and upserts.

use super::{Before, lost, reread, tripped};
use crate::error::Result;
use crate::impact::db::Db;
use crate::impact::image::Row;
use crate::impact::incoming::{Incoming, Matcher};
use crate::impact::shape::Conflict;
use crate::impact::survey::{Keys, Survey};
use crate::undo::{RowChange, Touched, unfit};

/// How the new rows will be told from those that were there.
#[derive(Default)]
pub(super) struct Arrivals {
    /// Without `RETURNING`: the conditions that they meet, and the rows that met those already.
    matcher: Matcher,
    numbered: Option<String>,
    there: Keys,
    incoming: u64,
    /// The table's rows, where only counting shows whether one was overwritten unseen.
    total: Option<u64>,
}

async fn total(db: &mut Db<'_>, incoming: &Incoming) -> Result<u64> {
    db.number(&format!("SELECT COUNT(*) FROM {}", incoming.table.quoted)).await
}

pub(super) async fn before(
    db: &mut Db<'_>,
    incoming: &Incoming,
    most: Option<u64>,
    survey: &mut Survey<'_>,
    before: &mut Before,
) -> Result<()> {
    let (table, dialect, habits) = (&incoming.table, db.dialect, db.dialect.habits());
    let mut arrivals = Arrivals::default();
    if incoming.overwrites() || !habits.returning || table.object.no_rollback {
        let batch = incoming.batch(db).await?;
        if let Some(most) = most.filter(|most| batch.count > *most) {
            return Err(tripped(format!("it would bring {} row(s), where the preview covered {most}", batch.count)));
        }
        if unfit(table).is_some() && !incoming.overwrites() {
            return Ok(());
        }
        (arrivals.matcher, arrivals.incoming) = (incoming.matcher(db, &batch, incoming.overwrites())?, batch.count);
        if incoming.overwrites() {
            incoming.survey(db, &arrivals.matcher, survey).await?;
            arrivals.there = survey.seen.clone();
        } else {
            arrivals.there.add(table, &db.images(table, &arrivals.matcher.conditions, false).await?);
        }
    }
    if unfit(table).is_some() {
        return Ok(());
    }
    if habits.returning {
        let lead = if incoming.insert.returns { "," } else { "RETURNING" };
        before.returning = Some((format!("\n{lead} {}", table.images(dialect, "", table.key_len)), table.key_len));
        if incoming.overwrites() && habits.was_there.is_none() && !table.has_triggers() {
            arrivals.total = Some(total(db, incoming).await?);
        }
    } else if let Some(at) = incoming.numbered() {
        let column = table.column(dialect, "", at);
        let highest = db.rows(&[format!("SELECT MAX({column}) FROM {}{}", table.quoted, habits.lock_hint)]).await?;
        arrivals.numbered = Some(match highest.first().map(|row| row.cell(0)).filter(|cell| cell.text().is_some()) {
            Some(cell) => format!("{column} > {}", dialect.literal(None, &cell.value())),
            None => "1 = 1".to_owned(),
        });
    }
    before.arrivals = Some(arrivals);
    Ok(())
}

pub(super) async fn after(
    db: &mut Db<'_>,
    incoming: &Incoming,
    before: Before,
    affected: Option<u64>,
    returned: Vec<Row>,
) -> Result<Touched> {
    let (table, habits) = (&incoming.table, db.dialect.habits());
    let Some(Arrivals { matcher, numbered, mut there, incoming: count, total: was }) = before.arrivals else {
        return Ok(Vec::new());
    };
    let untraced = || lost(format!("its new rows in {} can't be told from the others", table.name.name));
    let unseen = || tripped(format!("it overwrote a row of {} that the preview didn't cover", table.name.name));
    let overwritten = before.groups.first().map_or(0, |group| group.rows.len() as u64);
    let mut new = if habits.returning {
        let keys: Vec<_> = returned.iter().filter(|row| !there.has(table, row)).collect();
        if keys.iter().any(|row| !table.has_key(row)) || Some(returned.len() as u64) < affected {
            return Err(untraced());
        }
        let conditions = table.matching(db.dialect, "", &table.key_positions(), keys);
        if let Some(was_there) = habits.was_there.filter(|_| incoming.overwrites()) {
            let conditions: Vec<_> = conditions.iter().map(|keys| format!("{keys} AND {was_there}")).collect();
            if !db.images(table, &conditions, false).await?.is_empty() {
                return Err(unseen());
            }
        }
        db.images(table, &conditions, false).await?
    } else {
        // A read without locks shows this transaction's rows, and none that others have added since it began.
        let mut rows = db.images(table, &matcher.conditions, incoming.overwrites()).await?;
        rows.extend(db.images(table, numbered.as_slice(), false).await?);
        rows
    };
    new.retain(|row| {
        let is_new = !there.has(table, row);
        there.add(table, [row]);
        is_new
    });
    let found = new.len() as u64;
    match incoming.insert.conflict {
        _ if habits.returning => {}
        Conflict::Fail | Conflict::Skip if Some(found) != affected => return Err(untraced()),
        Conflict::Replace | Conflict::Update { .. } if found + overwritten + matcher.repeats < count => {
            return Err(unseen());
        }
        _ => {}
    }
    let mut touched =
        vec![(table.clone(), new.into_iter().map(|row| RowChange { before: None, after: Some(row) }).collect())];
    for group in before.groups.into_iter().filter(|group| !group.rows.is_empty()) {
        touched.push(reread(db, group).await?);
    }
    if let Some(was) = was {
        let own = touched
            .iter()
            .filter(|(other, _)| other.name == table.name)
            .flat_map(|(_, changes): &(_, Vec<RowChange>)| changes);
        let deleted = own.filter(|change| change.after.is_none()).count() as u64;
        if total(db, incoming).await? + deleted != was + found {
            return Err(unseen());
        }
    }
    Ok(touched)
}
