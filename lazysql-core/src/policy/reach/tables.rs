//! From a write to the other tables that it writes: partitions, heirs and the children of foreign keys.

use std::sync::Arc;

use super::{Reach, Trail};
use crate::catalog::{Action, CatalogQuery, Event, ForeignKey, Name, Object};
use crate::driver::Session;
use crate::error::Result;
use crate::impact::triggers::is_set_by_trigger;
use crate::policy::Act;
use crate::policy::deed::{Origin, Place};
use crate::policy::mentions::{Mention, ROW_IDS};
use crate::vet;

impl Reach<'_> {
    pub(super) async fn write(&mut self, mention: Mention, trail: &Trail, session: &mut dyn Session) -> Result<()> {
        let Place::Named(name) = &mention.place else {
            self.record(mention.act, mention.place, trail);
            return Ok(());
        };
        // In stored code a bare name may mean a table beside that code.
        let beside =
            trail.schema.as_deref().filter(|_| name.schema.is_none()).map(|it| Name::new(Some(it), &name.name));
        let mut objects = Vec::new();
        for name in [name].into_iter().chain(&beside) {
            objects.extend(self.object(name, session).await?);
        }
        objects.dedup();
        if objects.is_empty() {
            self.record(mention.act, mention.place.clone(), trail);
            // A synonym is no relation, yet leads to one.
            for definition in session.catalog(CatalogQuery::Definitions(vec![name.name.clone()])).await?.definitions {
                if definition.kind == vet::ObjectKind::View && mention.act.is_row_write() {
                    self.view(
                        &mention,
                        definition.body.as_deref(),
                        &Name::new(Some(&definition.schema), &name.name),
                        trail,
                    );
                }
            }
        }
        for object in objects {
            self.record(mention.act, place_of(&object), trail);
            self.family(&mention, &object, trail, session).await?;
            self.keys(&mention, &object, trail);
            self.code_of(&mention, &object, trail);
        }
        Ok(())
    }

    /// A partition's rows are its parents' too, and a parent's are its partitions' and its heirs'.
    async fn family(
        &mut self,
        mention: &Mention,
        object: &Object,
        trail: &Trail,
        session: &mut dyn Session,
    ) -> Result<()> {
        let trail = &trail.through(Origin::Statement, &object.name, &object.schema);
        for parent in self.ancestors(object, session).await? {
            self.record(mention.act, place_of(&parent), trail);
            self.keys(mention, &parent, trail);
        }
        for heir in object.heirs.iter().filter(|_| mention.act != Act::Insert) {
            self.writes.push((Mention { place: Place::Named(heir.clone()), ..mention.clone() }, trail.clone()));
        }
        let mut mentions = vec![mention.clone()];
        if self.moves_rows(mention, object) {
            mentions.extend([Act::Delete, Act::Insert].map(|act| Mention::of(act, object.full_name())));
            mentions[1..].iter().for_each(|moving| self.code_of(moving, object, trail));
        }
        for partition in &object.partition_tree {
            let differs = partition.has_own_calls || partition.has_own_effects;
            let own = if differs { self.object(&partition.name, session).await? } else { None };
            for mention in &mentions {
                // An allow rule for a table covers its partitions, so only a deny rule needs to hear of them.
                let deed = trail.deed(mention.act, Place::Table { name: partition.name.clone(), needs_schema: true });
                self.deeds.extend(self.rules.denies(&deed).then_some(deed));
                if let Some(own) = &own {
                    self.keys(mention, own, trail);
                    self.code_of(mention, own, trail);
                }
            }
            if self.is_too_far() {
                break;
            }
        }
        Ok(())
    }

    /// Whether an update may delete a row from one partition and insert it in another.
    fn moves_rows(&self, mention: &Mention, table: &Object) -> bool {
        let key = table.partition_key.as_deref().unwrap_or_default();
        let is_nested = table.partition_tree.len() as u64 > table.partitions;
        let mut in_key = table.columns.iter().filter(|column| key.contains(&column.name.replace('"', "\"\"")));
        mention.act == Act::Update
            && !table.partition_tree.is_empty()
            && (is_nested
                || table.partition_tree.iter().any(|partition| partition.has_own_effects)
                || in_key.any(|column| self.may_set(mention, table, &column.name)))
    }

    /// Whether an update may change a column, by its own text or by the table's.
    fn may_set(&self, mention: &Mention, table: &Object, name: &str) -> bool {
        let is_derived = table.column(name).is_some_and(|column| {
            column.generated.is_some()
                || column.on_update.is_some()
                || self.row_sql.is_some_and(|dialect| is_set_by_trigger(dialect, table, Event::Update, column))
        });
        let is_named = |set: &String| *set == name.to_lowercase() || ROW_IDS.contains(&&**set);
        is_derived || mention.columns.as_ref().is_none_or(|set| set.iter().any(is_named))
    }

    async fn ancestors(&mut self, object: &Object, session: &mut dyn Session) -> Result<Vec<Arc<Object>>> {
        let (mut found, mut names) = (Vec::new(), object.parents.clone());
        while let Some(name) = names.pop() {
            if let Some(parent) = self.object(&name, session).await?.filter(|parent| !found.contains(parent)) {
                names.extend(parent.parents.clone());
                found.push(parent);
            }
        }
        Ok(found)
    }

    fn keys(&mut self, mention: &Mention, object: &Object, trail: &Trail) {
        let trail = trail.through(Origin::Cascade, &format!("a foreign key to {}", object.name), &object.schema);
        for key @ ForeignKey { on_delete, on_update, .. } in &object.referenced_by {
            let is_set = |column: &String| self.may_set(mention, object, column);
            let acts: &[Act] = match (mention.act, on_delete, on_update) {
                (Act::Delete, Action::Cascade, _) => &[Act::Delete],
                (Act::Delete, Action::SetNull | Action::SetDefault, _) => &[Act::Update],
                (Act::Delete, Action::Unknown, _) => &[Act::Delete, Act::Update],
                (Act::Update, _, Action::NoAction | Action::Restrict) => &[],
                (Act::Update, ..) if key.target_columns.is_empty() || key.target_columns.iter().any(is_set) => {
                    &[Act::Update]
                }
                (Act::Truncate, ..) if mention.spreads => &[Act::Truncate],
                (Act::Drop, ..) if mention.spreads => &[Act::Alter],
                _ => &[],
            };
            for &act in acts {
                let columns = Some(key.columns.iter().map(|column| column.to_lowercase()).collect());
                self.writes.push((
                    Mention { columns, spreads: mention.spreads, ..Mention::of(act, key.table.clone()) },
                    trail.clone(),
                ));
            }
        }
    }
}

fn place_of(object: &Object) -> Place {
    Place::Table { name: object.full_name(), needs_schema: object.needs_schema }
}
