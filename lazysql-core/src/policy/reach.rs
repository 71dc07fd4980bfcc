//! Follows a script's writes through the catalog: views, foreign keys, partitions, triggers and functions.

mod expressions;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::deed::{Deed, Footprint, Origin, Place, Rows};
use super::mentions::{Mention, is_opaque, relations, row_writes};
use super::{Act, statement};
use crate::catalog::{Action, CatalogQuery, Event, ForeignKey, Name, Object, ObjectKind, Timing};
use crate::classify::lex::{Lexed, Tokens};
use crate::classify::references::{self, Usage};
use crate::classify::{Analysis, Grammar};
use crate::driver::Session;
use crate::error::Result;
use crate::vet::{self, Takes};

/// Each one is a query of the catalog.
const MAX_NAMES: usize = 2_000;

/// How a write or a call was come to.
#[derive(Clone)]
struct Trail {
    origin: Origin,
    cause: Option<String>,
    /// The schema of the object whose code it stands in.
    schema: Option<String>,
}

impl Trail {
    const START: Self = Self { origin: Origin::Statement, cause: None, schema: None };

    fn through(&self, origin: Origin, step: &str, schema: &str) -> Self {
        let cause = self.cause.clone().or_else(|| Some(format!("through {step}")));
        Self { origin: self.origin.max(origin), cause, schema: Some(schema.to_owned()) }
    }
}

struct Reach<'a> {
    grammar: &'a dyn Grammar,
    /// The tables that rules name, which may be partitions.
    watched: &'a [Name],
    deeds: Vec<Deed>,
    writes: Vec<(Mention, Trail)>,
    uses: Vec<(String, Usage, Trail)>,
    used: HashSet<(String, Usage, Origin)>,
    objects: HashMap<Name, Option<Arc<Object>>>,
    /// The column types that have been looked into.
    types: HashSet<Name>,
}

/// All that `sql` may do.
pub(crate) async fn footprint(
    grammar: Option<&dyn Grammar>,
    (sql, analysis): (&str, &Analysis),
    watched: &[Name],
    session: &mut dyn Session,
) -> Result<Footprint> {
    let Some(grammar) = grammar else {
        let deeds = vec![Deed::unknown(Origin::Statement, "this driver doesn't describe its SQL".into())];
        return Ok(Footprint { deeds, rows: Vec::new() });
    };
    let (deeds, writes, uses, used, objects, types) = Default::default();
    let mut reach = Reach { grammar, watched, deeds, writes, uses, used, objects, types };
    let mut statements = Vec::new();
    statement::each(grammar, sql, analysis, |tokens, found| {
        reach.note_uses(tokens, vet::evaluated_from(tokens), &Trail::START);
        statements.push(found.unwrap_or_else(|why| {
            reach.deeds.push(Deed::unknown(Origin::Statement, why));
            Vec::new()
        }));
    });
    reach.follow(session).await?;
    let (mut rows, mut known) = (Vec::new(), HashMap::new());
    for mentions in statements {
        let mut most = Rows::None;
        for mention in mentions {
            if !known.contains_key(&mention) {
                let (first, origin) =
                    (reach.deeds.len(), if mention.is_nested { Origin::Hidden } else { Origin::Statement });
                reach.writes.push((mention.clone(), Trail { origin, ..Trail::START }));
                reach.follow(session).await?;
                let cascades = reach.deeds[first..].iter().any(|deed| deed.origin == Origin::Cascade);
                known.insert(mention.clone(), if cascades { Rows::WithCascades } else { Rows::Own });
            }
            most = most.max(known.get(&mention).copied().filter(|_| mention.act.is_row_write()).unwrap_or(Rows::None));
        }
        rows.push(most);
    }
    Ok(Footprint { deeds: reach.deeds, rows })
}

impl Reach<'_> {
    async fn follow(&mut self, session: &mut dyn Session) -> Result<()> {
        let mut seen = HashSet::new();
        while !(self.writes.is_empty() && self.uses.is_empty()) {
            if self.objects.len() + self.used.len() > MAX_NAMES {
                (self.writes, self.uses) = Default::default();
                self.deeds.push(Deed::unknown(Origin::Statement, format!("it leads to more than {MAX_NAMES} names")));
            } else if let Some((mention, trail)) = self.writes.pop() {
                if seen.insert((mention.clone(), trail.origin, trail.schema.clone())) {
                    self.write(mention, &trail, session).await?;
                }
            } else {
                self.calls(session).await?;
            }
        }
        Ok(())
    }

    async fn object(&mut self, name: &Name, session: &mut dyn Session) -> Result<Option<Arc<Object>>> {
        if !self.objects.contains_key(name) {
            let found = session.catalog(CatalogQuery::Named(name.clone())).await?.objects;
            self.objects.insert(name.clone(), found.into_iter().find(|object| object.kind.is_relation()).map(Arc::new));
        }
        Ok(self.objects.get(name).cloned().flatten())
    }

    fn record(&mut self, act: Act, place: Place, trail: &Trail) {
        self.deeds.push(Deed { act: Some(act), place, origin: trail.origin, cause: trail.cause.clone() });
    }

    async fn write(&mut self, mention: Mention, trail: &Trail, session: &mut dyn Session) -> Result<()> {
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
            if object.kind != ObjectKind::View && matches!(mention.act, Act::Insert | Act::Update) {
                self.expressions(&object, trail, session).await?;
            }
        }
        Ok(())
    }

    /// A partition's rows are its parents' too, and a parent's are its partitions' and its heirs'.
    async fn family(
        &mut self,
        mention: &Mention,
        object: &Arc<Object>,
        trail: &Trail,
        session: &mut dyn Session,
    ) -> Result<()> {
        let trail = &trail.through(Origin::Statement, &object.name, &object.schema);
        for parent in self.ancestors(object, session).await? {
            self.record(mention.act, place_of(&parent), trail);
            self.keys(mention, &parent, trail);
        }
        let mut below = if mention.act == Act::Insert { Vec::new() } else { object.heirs.clone() };
        let spellings = |Name { schema, name }: &Name| {
            let schema = schema.as_ref().unwrap_or(&object.schema);
            [Name::new(Some(schema), name), Name::new(Some(&schema.to_lowercase()), &name.to_lowercase())]
        };
        let watched: Vec<_> = self.watched.iter().filter(|_| object.partitions > 0).flat_map(spellings).collect();
        for name in watched {
            if let Some(watched) = self.object(&name, session).await?
                && self.ancestors(&watched, session).await?.contains(object)
            {
                below.push(watched.full_name());
            }
        }
        self.writes.extend(
            below.into_iter().map(|name| (Mention { place: Place::Named(name), ..mention.clone() }, trail.clone())),
        );
        Ok(())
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
        let is_set = |column: &String| {
            let is_derived = object.column(column).is_some_and(|it| it.generated.is_some() || it.on_update.is_some());
            let names = [&*column.to_lowercase(), "rowid", "_rowid_", "oid"];
            is_derived || mention.columns.as_ref().is_none_or(|set| set.iter().any(|name| names.contains(&&**name)))
        };
        for key @ ForeignKey { on_delete, on_update, .. } in &object.referenced_by {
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

    /// What writing to an object runs: its query, its triggers and its way with conflicts.
    fn code_of(&mut self, mention: &Mention, object: &Object, trail: &Trail) {
        let event = match mention.act {
            Act::Insert => Event::Insert,
            Act::Update => Event::Update,
            Act::Delete => Event::Delete,
            Act::Truncate => Event::Truncate,
            _ => return,
        };
        for trigger in object.triggers.iter().filter(|trigger| !trigger.disabled && trigger.events.contains(&event)) {
            let origin = if trigger.timing == Timing::InsteadOf { Origin::Hidden } else { Origin::Trigger };
            let trail = trail.through(origin, &format!("the trigger {}", trigger.name), &object.schema);
            self.code(Some(&*trigger.action).filter(|action| !action.is_empty()), &trail);
        }
        if object.kind == ObjectKind::View {
            self.view(mention, object.definition.as_deref(), &object.full_name(), trail);
        } else if matches!(event, Event::Insert | Event::Update) {
            let lexed = Lexed::new(self.grammar.lexicon(), object.definition.as_deref().unwrap_or_default());
            if (0..lexed.tokens().len()).any(|at| lexed.tokens().has(at, "on conflict replace")) {
                let trail = trail.through(Origin::Statement, "ON CONFLICT REPLACE", &object.schema);
                self.writes.push((Mention::of(Act::Delete, object.full_name()), trail));
            }
        }
    }

    /// A write to a view may be one to any table that it reads.
    fn view(&mut self, mention: &Mention, query: Option<&str>, name: &Name, trail: &Trail) {
        let trail = trail.through(
            Origin::Statement,
            &format!("the view {}", name.name),
            name.schema.as_deref().unwrap_or_default(),
        );
        let lexed = Lexed::new(self.grammar.lexicon(), query.unwrap_or_default());
        let tokens = lexed.tokens();
        let start = tokens.find(&["as"]).filter(|_| tokens.is(0, "create")).map_or(0, |at| at + 1);
        let names = relations(self.grammar, tokens.skip(start));
        if names.is_empty() || lexed.error.is_some() {
            self.record(mention.act, Place::Anywhere, &trail);
        }
        self.writes.extend(names.into_iter().map(|name| (Mention::of(mention.act, name), trail.clone())));
    }

    /// Stored code, which is `None` if it is compiled or hidden from this login.
    fn code(&mut self, code: Option<&str>, trail: &Trail) {
        let lexed = Lexed::new(self.grammar.lexicon(), code.unwrap_or_default());
        let tokens = lexed.tokens();
        let is_plain = code.is_some() && lexed.error.is_none() && !is_opaque(self.grammar, tokens);
        let Some(found) = row_writes(self.grammar, tokens).filter(|_| is_plain) else {
            let why = format!("{}, whose code can't be followed", trail.cause.as_deref().unwrap_or_default());
            return self.deeds.push(Deed::unknown(trail.origin, why));
        };
        self.writes.extend(found.into_iter().map(|mention| (mention, trail.clone())));
        self.note_uses(tokens, (0, 0), trail);
    }

    fn note_uses(&mut self, tokens: Tokens<'_>, (first_call, first_relation): (usize, usize), trail: &Trail) {
        references::each(self.grammar, tokens, |at, usage| {
            let name = tokens.name(at).into_owned();
            let is_run = at >= if usage == Usage::Relation { first_relation } else { first_call };
            if is_run && self.used.len() <= MAX_NAMES && self.used.insert((name.clone(), usage, trail.origin)) {
                self.uses.push((name, usage, trail.clone()));
            }
        });
    }

    /// Reads the code behind the names that have been noted, in whichever schema they are.
    async fn calls(&mut self, session: &mut dyn Session) -> Result<()> {
        use vet::ObjectKind::{Operator, ReadingFunction, View, VolatileFunction};
        let uses = std::mem::take(&mut self.uses);
        let names = uses.iter().map(|(name, ..)| name.clone()).collect::<HashSet<_>>().into_iter().collect();
        let definitions = session.catalog(CatalogQuery::Definitions(names)).await?.definitions;
        for (name, usage, trail) in uses {
            let named: Vec<_> = definitions.iter().filter(|definition| definition.name == name).collect();
            let through = |schema: &str| trail.through(Origin::Hidden, &name, schema);
            if named.is_empty()
                && usage == Usage::Call
                && session.catalog(CatalogQuery::SafeToCall(vec![name.clone()])).await?.safe_to_call.is_empty()
            {
                self.code(None, &through(""));
            }
            for definition in named {
                let is_function = matches!(definition.kind, ReadingFunction | VolatileFunction);
                let fits = match usage {
                    Usage::Relation | Usage::RelationInString => definition.kind == View,
                    Usage::Call | Usage::BuiltInCall => is_function,
                    Usage::RowAttribute => is_function && definition.takes == Takes::Row,
                    Usage::ValueAttribute => is_function && definition.takes != Takes::Nothing,
                    Usage::Operator => definition.kind == Operator,
                };
                let may_write =
                    definition.kind == VolatileFunction && !self.grammar.vocabulary().lookup(&name).is_extension;
                if fits && (definition.body.is_some() || may_write) {
                    self.code(definition.body.as_deref(), &through(&definition.schema));
                }
            }
        }
        Ok(())
    }
}

fn place_of(object: &Object) -> Place {
    Place::Table { name: object.full_name(), needs_schema: object.needs_schema }
}
