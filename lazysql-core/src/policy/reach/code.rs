//! From a write to the code that it runs: triggers, views, expressions, types and functions.

use std::collections::HashSet;

use super::{MAX_NAMES, Reach, Trail};
use crate::catalog::{CatalogQuery, Event, Name, Object, ObjectKind, Timing};
use crate::classify::lex::{Lexed, Tokens};
use crate::classify::references::{self, Usage};
use crate::driver::Session;
use crate::error::Result;
use crate::policy::Act;
use crate::policy::deed::{Deed, Origin, Place};
use crate::policy::mentions::{Mention, is_opaque, relations, row_writes};
use crate::vet::{self, Takes};

impl Reach<'_> {
    /// What writing to an object runs: its query, its triggers, its expressions and its way with conflicts.
    pub(super) fn code_of(&mut self, mention: &Mention, object: &Object, trail: &Trail) {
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
        self.expressions(object, event, trail);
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

    /// Notes the calls in a table's defaults, generated columns, checks and indexes, and what its name implies.
    fn expressions(&mut self, table: &Object, event: Event, trail: &Trail) {
        let trail = &trail.through(Origin::Trigger, &format!("the definition of {}", table.name), &table.schema);
        self.note_name(&table.name, trail);
        if !matches!(event, Event::Insert | Event::Update) {
            return;
        }
        let defaults = table.columns.iter().filter_map(|column| column.default.as_deref());
        let generated = table.columns.iter().filter_map(|column| Some(&*column.generated.as_ref()?.expression));
        let parts = table.indexes.iter().flat_map(|index| &index.parts).filter_map(|part| part.expression.as_deref());
        let predicates = table.indexes.iter().filter_map(|index| index.predicate.as_deref());
        // What comes before the parenthesis, such as `EXCLUDE USING gist`, is no call.
        let checks = table.checks.iter().map(|check| &check.definition[check.definition.find('(').unwrap_or(0)..]);
        for sql in defaults.chain(generated).chain(parts).chain(predicates).chain(checks) {
            self.note_uses(Lexed::new(self.grammar.lexicon(), sql).tokens(), (0, usize::MAX), trail);
        }
    }

    /// A write to a view may be one to any table that it reads.
    pub(super) fn view(&mut self, mention: &Mention, query: Option<&str>, name: &Name, trail: &Trail) {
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
        self.note_uses(tokens.skip(start), (0, 0), &trail);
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

    pub(super) fn note_uses(
        &mut self,
        tokens: Tokens<'_>,
        (first_call, first_relation): (usize, usize),
        trail: &Trail,
    ) {
        references::each(self.grammar, tokens, |at, usage| {
            let name = tokens.name(at).into_owned();
            let is_run = at >= if usage == Usage::Relation { first_relation } else { first_call };
            if is_run && self.used.len() <= MAX_NAMES && self.used.insert((name.clone(), usage, trail.origin)) {
                self.uses.push((name, usage, trail.clone()));
            }
        });
        for at in (first_call..tokens.len()).filter(|&at| tokens.is_name(at)) {
            self.note_name(&tokens.name(at), trail);
        }
    }

    /// Any name may be a type's, whose checks and casts then run. Only an engine with users' operators has those.
    pub(super) fn note_name(&mut self, name: &str, trail: &Trail) {
        if self.grammar.lexicon().custom_operators && self.named.insert((name.to_owned(), trail.origin)) {
            self.names.push((name.to_owned(), trail.clone()));
        }
    }

    /// Reads the code that the noted names imply.
    pub(super) async fn implied(&mut self, session: &mut dyn Session) -> Result<()> {
        let noted = std::mem::take(&mut self.names);
        let names = noted.iter().map(|(name, _)| name.clone()).collect();
        for definition in session.catalog(CatalogQuery::Implied(names)).await?.definitions {
            let step = if definition.name.is_empty() { "a cast" } else { &definition.name };
            for (_, trail) in noted.iter().filter(|(name, _)| *name == definition.name) {
                self.code(definition.body.as_deref(), &trail.through(Origin::Hidden, step, &definition.schema));
            }
        }
        Ok(())
    }

    /// Reads the code behind the names that have been noted, in whichever schema they are.
    pub(super) async fn calls(&mut self, session: &mut dyn Session) -> Result<()> {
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
