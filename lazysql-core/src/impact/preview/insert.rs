//! Previews INSERT, REPLACE and upserts.

use super::{DEPENDS, Previewer, without_rows};
use crate::catalog::Event;
use crate::error::Result;
use crate::impact::db::too_large;
use crate::impact::incoming::{Batch, Incoming, Matcher};
use crate::impact::plan::{Plan, Work};
use crate::impact::sample::{self, SAMPLES};
use crate::impact::shape::{Conflict, Insert, Rows};
use crate::impact::survey::{Keys, Survey};
use crate::impact::{Change, Guard, StatementImpact, doubt};

impl Previewer<'_, '_> {
    pub(super) async fn insert(&mut self, insert: Insert) -> Result<()> {
        if self.history.is_redefined(&insert.target.name) {
            return Err(doubt(DEPENDS));
        }
        let incoming = Incoming::new(self.db, insert).await?;
        let (table, reach) = (incoming.table.clone(), incoming.insert.reach.clone());
        let batch = incoming.batch(self.db).await?;
        let is_query = matches!(incoming.insert.rows, Rows::Query(..));
        let mut depends = is_query && self.history.shows_in(self.db, &reach).await?;
        let mut impact = StatementImpact {
            change: if incoming.overwrites() { Change::Upsert } else { Change::Insert },
            table: Some(table.name.clone()),
            rows: Some(batch.count),
            guard: Guard::Count,
            triggers: table.triggers(Event::Insert).collect(),
            ..Default::default()
        };
        if self.is_detailed() {
            impact.samples = sample::incoming(self.db, &incoming, &batch).await;
        }
        if matches!(incoming.insert.rows, Rows::Query(_, false)) {
            impact.notes.push("Values from a function that changes will be others than those shown.".to_owned());
        }
        let (mut keys, displaced) = (None, crate::undo::displaced(self.db, &table, Event::Insert).await?);
        if incoming.overwrites() {
            if !table.can_lock || !self.may_follow {
                return Err(doubt("the rows that it overwrites can't be locked and read"));
            }
            if displaced.is_some() || !incoming.is_watchable(self.db.dialect) {
                return Err(doubt("the rows that it overwrites can't be told from those that it adds"));
            }
            keys = Some(self.overwritten(&incoming, &batch, &mut impact, &mut depends).await?);
        } else if matches!(incoming.insert.conflict, Conflict::Skip) {
            impact.notes.push(self.skipped(&incoming, &batch).await);
        }
        let obstacle = self.untraceable(&incoming, &batch).await?.or(displaced);
        let written = self.history.write(&table.name);
        written.has_new_rows = true;
        written.is_opaque |= obstacle.is_some() || depends;
        // Where nothing can be rolled back, a query's rows are counted again first.
        let is_traced = obstacle.is_none() || incoming.overwrites() || table.object.no_rollback && is_query;
        obstacle.into_iter().for_each(|why| self.refuse_undo(why));
        let work = if is_traced { Work::Insert(incoming.into()) } else { Work::Nothing };
        if depends {
            return self.finish(without_rows(impact), Plan { work, ..Plan::default() }, &reach).await;
        }
        self.finish(impact, Plan { most: Some(batch.count), keys, work }, &reach).await
    }

    async fn overwritten(
        &mut self,
        incoming: &Incoming,
        batch: &Batch,
        impact: &mut StatementImpact,
        depends: &mut bool,
    ) -> Result<Keys> {
        let (table, dialect) = (&incoming.table, self.db.dialect);
        let is_replace = matches!(incoming.insert.conflict, Conflict::Replace);
        let gone = self.history.gone.clone();
        let mut survey = Survey::new(self.room, &gone, &|_| Ok(()));
        incoming.survey(self.db, &incoming.matcher(self.db, batch, true)?, &mut survey).await?;
        if survey.groups.iter().any(|group| !group.table.can_lock) {
            return Err(doubt("the rows that it overwrites can't be locked and read"));
        }
        let unique: Vec<_> = table.object.unique_keys().flatten().map(str::to_owned).collect();
        *depends |= self.history.moves(&table.name, &unique, is_replace && !table.object.referenced_by.is_empty())
            || self.history.relinks(&survey.links);
        self.check_undo(&survey).await?;
        let own = &survey.groups[0].rows;
        let shown = own.iter().filter(|row| self.is_detailed() && !self.history.changed.has(table, row)).take(SAMPLES);
        impact.samples.extend(shown.map(|row| match is_replace {
            true => sample::between(dialect, table, Some(row), None),
            false => sample::assigned(dialect, table, row, &incoming.assignments, None),
        }));
        let fate = if is_replace { "are deleted to make room" } else { "are updated instead" };
        impact.notes.push(format!("{} row(s) with the same keys are there now, and {fate}.", own.len()));
        impact.triggers.extend(table.triggers(if is_replace { Event::Delete } else { Event::Update }));
        (impact.cascades, impact.guard, self.room) = (survey.cascades(), Guard::Keys, survey.room);
        if *depends {
            self.lose_track(&table.name, survey.groups[0].columns.clone()).await?;
        } else {
            survey.groups.iter().filter(|group| !group.rows.is_empty()).for_each(|group| self.history.add(group));
            self.history
                .write(&table.name)
                .columns
                .extend(incoming.assignments.iter().map(|(at, _)| table.columns[*at].name.to_lowercase()));
        }
        Ok(survey.seen)
    }

    async fn skipped(&mut self, incoming: &Incoming, batch: &Batch) -> String {
        let matcher = incoming
            .matcher(self.db, batch, true)
            .ok()
            .filter(|_| self.is_detailed() && !self.history.touches(&incoming.table));
        if let Some(matcher) = matcher
            && let Ok(mut rows) = self.db.images(&incoming.table, &matcher.conditions, false).await
        {
            rows.sort_by(|a, b| incoming.table.key(a).cmp(incoming.table.key(b)));
            rows.dedup();
            return format!("A row whose key is taken is skipped; {} such row(s) are there now.", rows.len());
        }
        "A row whose key is taken is skipped.".to_owned()
    }

    /// Why its new rows couldn't be found afterwards, or safely deleted again.
    async fn untraceable(&mut self, incoming: &Incoming, batch: &Batch) -> Result<Option<String>> {
        let (table, name) = (&incoming.table, &incoming.table.name.name);
        if let Some(why) = crate::undo::unfit(table) {
            return Ok(Some(why));
        }
        if !self.may_follow {
            return Ok(Some("the next statement asks about this one".to_owned()));
        }
        let Some(rows) = self.room.rows.checked_sub(batch.count as usize) else { return Ok(Some(too_large().message)) };
        let is_numbered = incoming.numbered().is_some() && !incoming.is_renumbered(self.db.dialect);
        let is_told = |it: Matcher| it.is_complete || is_numbered && incoming.leaves_numbering();
        let is_found = self.db.dialect.habits().returning
            || is_numbered && !incoming.columns.iter().any(|column| column.identity.is_some())
            || incoming.matcher(self.db, batch, false).is_ok_and(is_told);
        if !is_found || incoming.leaves_key_null(self.db, batch).await? {
            return Ok(Some(format!("the keys of its new rows in {name} can't be told")));
        }
        let readable = format!(
            "EXISTS (SELECT {} FROM {} WHERE 1 = 0)",
            table.images(self.db.dialect, "", table.columns.len()),
            table.quoted
        );
        if self.db.holds(&readable).await.is_err() || !table.can_lock {
            return Ok(Some(format!("the login may not read and lock rows of {name}")));
        }
        if let Some(why) = crate::undo::held_by_children(self.db, table).await? {
            return Ok(Some(why));
        }
        self.room.rows = rows;
        Ok(None)
    }
}
