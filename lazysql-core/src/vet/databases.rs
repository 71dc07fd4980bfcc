//! The databases that a statement reaches through views and routines.

use std::collections::HashSet;

use super::cache::{MAX_NAMES, meanings};
use super::fact::Scope;
use super::{Facts, collect};
use crate::classify::lex::Lexed;
use crate::classify::{self, Grammar};
use crate::driver::Session;
use crate::error::{Code, Error, Result};

impl Facts {
    /// The first object behind `sql` whose definition names a database outside `allowed`, and that database.
    pub(crate) async fn database_outside(
        &self,
        grammar: &dyn Grammar,
        sql: &str,
        allowed: &[String],
        session: &mut dyn Session,
    ) -> Result<Option<(String, String)>> {
        let lexed = Lexed::new(grammar.lexicon(), sql);
        let statements: Vec<_> = classify::statements(grammar, lexed.tokens()).collect();
        let (references, _) = collect(grammar, &statements, &Scope::Path);
        let known = match references.len() {
            0 => return Ok(None),
            1..=MAX_NAMES => self.cache.follow(grammar, references.iter().collect(), session).await?,
            _ => None,
        };
        let known = known.ok_or_else(|| {
            Error::new(Code::TooLarge, format!("the SQL leads to more than {MAX_NAMES} names, too many to check"))
                .help("split it into parts")
        })?;
        let (names, mut seen) = (grammar.database_names(), HashSet::new());
        let mut pending: Vec<_> = references.iter().flat_map(|reference| meanings(&known, reference)).collect();
        while let Some(fact) = pending.pop() {
            if let Some(outside) = fact.databases.iter().find(|name| !names.is_among(name, allowed)) {
                return Ok(Some((fact.object.name.clone(), outside.clone())));
            }
            let unseen = fact.references.iter().filter(|used| seen.insert(*used));
            // A routine's bare name is looked for everywhere, but only means its own database's object.
            let is_near = |schema: &str| names.parts != Some(2) || names.is_among(schema, allowed);
            pending.extend(unseen.flat_map(|used| meanings(&known, used)).filter(|used| is_near(&used.object.schema)));
        }
        Ok(None)
    }
}
