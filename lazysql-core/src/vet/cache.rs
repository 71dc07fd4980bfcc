//! Keeps facts for a few seconds, so that most calls ask the server nothing.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::fact::{Fact, Key, Reference};
use crate::catalog::CatalogQuery;
use crate::classify::Grammar;
use crate::driver::Session;
use crate::error::Result;

/// How long a fact is believed. A write through lazysql ends that at once; someone else's DDL may go unseen this long.
pub const FACT_LIFETIME: Duration = Duration::from_secs(3);

/// The most names that one call may lead to, and that the cache holds.
pub(super) const MAX_NAMES: usize = 20_000;

const NAMES_PER_QUERY: usize = 500;

/// The objects by each name. A name that has none is left out.
pub(super) type Known = HashMap<Key, Arc<[Fact]>>;

#[derive(Debug, Default)]
pub(super) struct Cache(Mutex<State>);

#[derive(Debug, Default)]
struct State {
    facts: HashMap<Key, (Instant, Arc<[Fact]>)>,
    /// Counts the clearings, so that an answer from before one isn't kept.
    generation: u64,
}

impl Cache {
    pub fn clear(&self) {
        let mut state = self.0.lock();
        *state = State { facts: HashMap::new(), generation: state.generation + 1 };
    }

    /// Everything that these references lead to, a level at a time. `None` if that is too much.
    pub async fn follow(
        &self,
        grammar: &dyn Grammar,
        roots: Vec<&Reference>,
        session: &mut dyn Session,
    ) -> Result<Option<Known>> {
        let mut known = Known::new();
        self.load(grammar, &roots, &mut known, session).await?;
        let mut seen = HashSet::new();
        let mut level = next_level(&roots, &known, &mut seen);
        while !level.is_empty() {
            if seen.len() > MAX_NAMES {
                return Ok(None);
            }
            let references: Vec<_> = level.iter().collect();
            self.load(grammar, &references, &mut known, session).await?;
            level = next_level(&references, &known, &mut seen);
        }
        Ok(Some(known))
    }

    async fn load(
        &self,
        grammar: &dyn Grammar,
        references: &[&Reference],
        known: &mut Known,
        session: &mut dyn Session,
    ) -> Result<()> {
        let asked_at = Instant::now();
        let mut missing = Vec::new();
        let generation = {
            let state = self.0.lock();
            for Reference { key: name, .. } in references {
                match state.facts.get(name).filter(|(since, _)| asked_at.duration_since(*since) < FACT_LIFETIME) {
                    Some((_, facts)) if facts.is_empty() => {}
                    Some((_, facts)) => drop(known.insert(name.clone(), facts.clone())),
                    None => missing.push(name.clone()),
                }
            }
            state.generation
        };
        missing.sort_unstable();
        missing.dedup();
        let by_database = missing.chunk_by(|a, b| a.database == b.database);
        for names in by_database.flat_map(|keys| keys.chunks(NAMES_PER_QUERY)) {
            let (database, asked) = (names[0].database.as_deref(), names.iter().map(|key| key.name.clone()).collect());
            let query = match database {
                Some(database) => CatalogQuery::DefinitionsIn(database.to_owned(), asked),
                None => CatalogQuery::Definitions(asked),
            };
            let mut found: HashMap<String, Vec<Fact>> = HashMap::new();
            for definition in session.catalog(query).await?.definitions {
                found.entry(definition.name.clone()).or_default().push(Fact::new(grammar, definition, database));
            }
            let mut state = self.0.lock();
            if state.facts.len() + names.len() > MAX_NAMES {
                state.facts.clear();
            }
            for name in names {
                let facts: Arc<[Fact]> = found.remove(&name.name).unwrap_or_default().into();
                if !facts.is_empty() {
                    known.insert(name.clone(), facts.clone());
                }
                if state.generation == generation {
                    state.facts.insert(name.clone(), (asked_at, facts));
                }
            }
        }
        Ok(())
    }
}

/// The objects that a reference can mean.
pub(super) fn meanings<'a>(known: &'a Known, reference: &'a Reference) -> impl Iterator<Item = &'a Fact> {
    known.get(&reference.key).into_iter().flat_map(|facts| facts.iter()).filter(|fact| fact.answers(reference))
}

fn next_level(references: &[&Reference], known: &Known, seen: &mut HashSet<Reference>) -> Vec<Reference> {
    let used = references.iter().flat_map(|reference| meanings(known, reference)).flat_map(|fact| &fact.references);
    used.filter(|reference| !seen.contains(*reference) && seen.insert((*reference).clone())).cloned().collect()
}
