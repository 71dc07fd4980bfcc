//! Previews UPDATE and DELETE.

use super::{DEPENDS, Previewer, without_rows};
use crate::catalog::{Event, ForeignKey, Name};
use crate::error::{Code, Result};
use crate::impact::count::count;
use crate::impact::plan::{Chosen, Plan, Work};
use crate::impact::sample::{self, SAMPLES};
use crate::impact::shape::Edit;
use crate::impact::survey::{Survey, fate};
use crate::impact::{Change, Fate, Guard, StatementImpact, doubt};

impl Previewer<'_, '_> {
    pub(super) async fn edit(&mut self, edit: Edit) -> Result<()> {
        if edit.targets.iter().any(|(target, _)| self.history.is_redefined(&target.name)) {
            return Err(doubt(DEPENDS));
        }
        let chosen = Chosen::new(self.db, &edit).await?;
        let table = chosen.table.clone();
        let (change, event) = if chosen.assignments.is_some() {
            (Change::Update, Event::Update)
        } else {
            (Change::Delete, Event::Delete)
        };
        let impact = StatementImpact {
            change,
            table: Some(table.name.clone()),
            triggers: table.triggers(event).collect(),
            ..Default::default()
        };
        let gone = self.history.gone.clone();
        let mut survey = Survey::new(self.room, &gone, &|_| Ok(()));
        let moves = match chosen.survey(self.db, &mut survey).await {
            Err(error) if error.code == Code::TooLarge => {
                return self.counted(&edit, chosen, impact, error.message).await;
            }
            moves => moves?,
        };
        if let Some(group) = survey.groups.iter().find(|group| !group.table.can_lock) {
            let why = format!("the login may not lock rows of {}", group.table.name.name);
            return self.counted(&edit, chosen, impact, why).await;
        }
        if !self.may_follow {
            return self.counted(&edit, chosen, impact, "the next statement asks about this one".to_owned()).await;
        }
        let own = &survey.groups[0].rows;
        // No new row can have the key of one that is there.
        let is_pinned = own.len() == 1
            && table.key_len > 0
            && table.columns[..table.key_len].iter().all(|it| edit.pinned.contains(&it.name.to_lowercase()));
        let depends = self.depends(&edit, &chosen, &survey.links, is_pinned).await?
            || !moves.is_empty() && self.history.touches(&table);
        let shown: Vec<_> =
            own.iter().filter(|row| !self.history.changed.has(&table, row)).take(SAMPLES).cloned().collect();
        let samples = match self.is_detailed() && !depends {
            true => sample::edit(self.db, &chosen, Some(&shown), 0).await?,
            false => Vec::new(),
        };
        self.check_undo(&survey).await?;
        if chosen.renumbers() {
            self.refuse_undo("it renumbers a column that can't be set back".to_owned());
        }
        self.room = survey.room;
        let impact = StatementImpact {
            rows: Some(own.len() as u64),
            guard: Guard::Keys,
            samples,
            cascades: survey.cascades(),
            ..impact
        };
        if depends {
            self.lose_track(&table.name, chosen.columns()).await?;
            let plan = Plan { work: Work::Edit(chosen.into()), ..Plan::default() };
            return self.finish(without_rows(impact), plan, &edit.reach).await;
        }
        survey.groups.iter().filter(|group| !group.rows.is_empty()).for_each(|group| self.history.add(group));
        let plan = Plan { most: impact.rows, keys: Some(survey.seen), work: Work::Edit(chosen.into()) };
        self.finish(impact, plan, &edit.reach).await
    }

    async fn depends(&mut self, edit: &Edit, chosen: &Chosen, links: &[ForeignKey], is_pinned: bool) -> Result<bool> {
        if links.iter().any(|key| self.history.is_redefined(&key.table)) {
            return Err(doubt(DEPENDS));
        }
        Ok(self.history.moves(&chosen.table.name, &edit.words, !is_pinned)
            || chosen.selection.is_limited() && self.history.touches(&chosen.table)
            || self.history.relinks(links)
            || self.history.shows_in(self.db, &edit.reach).await?)
    }

    /// Previews by counts alone, because of `why`.
    async fn counted(&mut self, edit: &Edit, chosen: Chosen, impact: StatementImpact, why: String) -> Result<()> {
        let counts = count(self.db, &chosen).await?;
        let has_gaps = counts
            .links
            .iter()
            .map(|key| &key.table)
            .chain([&chosen.table.name])
            .any(|it| self.history.gone.of(it).is_some());
        if has_gaps || self.depends(edit, &chosen, &counts.links, false).await? {
            return Err(doubt(DEPENDS));
        }
        let samples = match self.history.touches(&chosen.table) {
            true => Vec::new(),
            false => sample::edit(self.db, &chosen, None, counts.rows).await.unwrap_or_default(),
        };
        for name in counts.cascades.iter().map(|cascade| &cascade.table).chain([&chosen.table.name]) {
            self.history.write(name).is_opaque = true;
        }
        self.refuse_undo(why);
        let impact = StatementImpact {
            rows: Some(counts.rows),
            guard: Guard::Count,
            samples,
            cascades: counts.cascades.clone(),
            ..impact
        };
        // Otherwise the server's own count afterwards is enough.
        let counts_first = chosen.table.object.no_rollback || !counts.links.is_empty();
        let most = Some(counts.rows);
        let work = if counts_first { Work::Count(chosen.into(), counts) } else { Work::Nothing };
        self.finish(impact, Plan { most, keys: None, work }, &edit.reach).await
    }

    /// For a statement whose rows aren't known: learns every table that it could reach, and checks each for an undo.
    pub(super) async fn lose_track(&mut self, name: &Name, columns: Option<Vec<usize>>) -> Result<()> {
        let (mut pending, mut seen) = (vec![(name.clone(), columns)], Vec::new());
        self.db.enforces_keys().await?;
        while let Some(next) = pending.pop() {
            if seen.contains(&next) {
                continue;
            }
            let table = self.db.table(&next.0).await?;
            self.history.write(&table.name).is_opaque = true;
            if table.key_len == 0 || !table.can_lock {
                self.refuse_undo(format!("{} has no key, or can't be locked", table.name.name));
            }
            let keys: Vec<_> = match &next.1 {
                None => table.object.referenced_by.iter().map(|key| (key, key.on_delete)).collect(),
                Some(columns) => table.referrers(columns).map(|key| (key, key.on_update)).collect(),
            };
            for (key, action) in keys {
                match fate(action, next.1.is_none(), key)? {
                    Fate::Blocks => {}
                    Fate::Deleted => pending.push((key.table.clone(), None)),
                    _ => pending
                        .push((key.table.clone(), Some(self.db.table(&key.table).await?.positions(&key.columns)))),
                }
            }
            seen.push(next.clone());
        }
        Ok(())
    }
}
