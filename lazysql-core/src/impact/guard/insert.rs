//! The guard around INSERT, REPLACE and upserts.

use super::{Before, lost, reread, tripped};
use crate::error::Result;
use crate::impact::db::Db;
use crate::impact::image::Row;
use crate::impact::incoming::{Incoming, Matcher, any_holds};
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
        let (mut list, mut width) = (table.images(dialect, "", table.key_len), table.key_len);
        // Asked later, it would also hold for a new row that a foreign key's check has locked.
        if let Some(was_there) = habits.was_there.filter(|_| incoming.overwrites() && table.object.partitions == 0) {
            list += &format!(", CASE WHEN {was_there} THEN 1 ELSE 0 END");
            width += 1;
        }
        before.returning = Some((format!("\n{lead} {list}"), width));
        if incoming.overwrites() && habits.was_there.is_none() {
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
    overwrites: u64,
    returned: Vec<Row>,
) -> Result<Touched> {
    let (table, habits) = (&incoming.table, db.dialect.habits());
    let Some(Arrivals { matcher, numbered, mut there, incoming: count, total: was }) = before.arrivals else {
        return Ok(Vec::new());
    };
    let untraced = || lost(format!("its new rows in {} can't be told from the others", table.name.name));
    let unseen = || tripped(format!("it overwrote a row of {} that the preview didn't cover", table.name.name));
    let overwritten = before.groups.first().map_or(0, |group| group.rows.len() as u64);
    let mut awaited = Keys::default();
    let mut new = if habits.returning {
        let keys: Vec<_> = returned.iter().filter(|row| !there.has(table, row)).collect();
        if keys.iter().any(|row| !table.has_key(row)) || Some(returned.len() as u64) < affected {
            return Err(untraced());
        }
        if keys.iter().any(|row| row.cell(table.key_len).text() == Some("1")) {
            return Err(unseen());
        }
        awaited.add(table, keys.iter().copied());
        let conditions = table.matching(db.dialect, "", &table.key_positions(), keys);
        if let Some(was_there) = habits.was_there.filter(|_| incoming.overwrites() && table.object.partitions > 0) {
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
        _ if habits.returning && found > returned.len() as u64 => return Err(untraced()),
        _ if habits.returning => {}
        Conflict::Fail | Conflict::Skip if Some(found) != affected => return Err(untraced()),
        // Several incoming rows may share a key, as only the server can tell. But each must have ended up somewhere.
        Conflict::Replace | Conflict::Update { .. } if found + overwritten < count => {
            let is_missing =
                |keys: &Vec<String>| format!("NOT EXISTS (SELECT 1 FROM {} WHERE {})", table.quoted, keys.join(" OR "));
            let missing: Vec<_> = matcher.rows.iter().filter(|keys| !keys.is_empty()).map(is_missing).collect();
            if any_holds(db, &missing).await? {
                return Err(unseen());
            }
        }
        _ => {}
    }
    let mut touched =
        vec![(table.clone(), new.into_iter().map(|row| RowChange { before: None, after: Some(row) }).collect())];
    for group in before.groups.into_iter().filter(|group| !group.rows.is_empty()) {
        touched.push(reread(db, group).await?);
    }
    // Each incoming row adds a row or overwrites one, and does both only where a surveyed row has gone.
    let gone = touched.get(1).map_or(0, |(_, own)| own.iter().filter(|change| change.after.is_none()).count());
    if overwrites > 0 && overwrites + found > count + gone as u64 {
        return Err(unseen());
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
    // Keys are returned before the last triggers run.
    let awaited = awaited.of(&table.name).map_or(0, |keys| keys.len() as u64);
    if found < awaited { Err(untraced()) } else { Ok(touched) }
}
