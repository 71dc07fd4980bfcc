//! Follows a script's writes through the catalog: views, foreign keys, partitions, triggers and functions.

mod code;
mod tables;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::deed::{Deed, Footprint, Origin, Place, Rows};
use super::mentions::Mention;
use super::{Act, Rules, statement};
use crate::catalog::{CatalogQuery, Name, Object};
use crate::classify::references::Usage;
use crate::classify::{Analysis, Grammar};
use crate::dialect::Dialect;
use crate::driver::Session;
use crate::error::Result;
use crate::impact::RowSql;
use crate::vet;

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
        Self { origin: self.origin.max(origin), cause, schema: (!schema.is_empty()).then(|| schema.to_owned()) }
    }

    fn deed(&self, act: Act, place: Place) -> Deed {
        Deed { act: Some(act), place, origin: self.origin, cause: self.cause.clone() }
    }
}

struct Reach<'a> {
    grammar: &'a dyn Grammar,
    row_sql: Option<&'a dyn RowSql>,
    rules: &'a Rules,
    deeds: Vec<Deed>,
    writes: Vec<(Mention, Trail)>,
    uses: Vec<(String, Usage, Trail)>,
    used: HashSet<(String, Usage, Origin)>,
    objects: HashMap<Name, Option<Arc<Object>>>,
    /// The names whose implied code is still to be read, and all that have been noted.
    names: Vec<(String, Trail)>,
    named: HashSet<(String, Origin)>,
}

/// All that `sql` may do.
pub(crate) async fn footprint(
    dialect: &dyn Dialect,
    (sql, analysis): (&str, &Analysis),
    rules: &Rules,
    session: &mut dyn Session,
) -> Result<Footprint> {
    let Some(grammar) = dialect.grammar() else {
        let deeds = vec![Deed::unknown(Origin::Statement, "this driver doesn't describe its SQL".into())];
        return Ok(Footprint { deeds, rows: Vec::new() });
    };
    let (deeds, writes, uses, used, objects, names, named) = Default::default();
    let mut reach =
        Reach { grammar, row_sql: dialect.row_sql(), rules, deeds, writes, uses, used, objects, names, named };
    reach.note_name("", &Trail::START);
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
        while !(self.writes.is_empty() && self.uses.is_empty() && self.names.is_empty()) || self.is_too_far() {
            if self.is_too_far() {
                (self.writes, self.uses, self.names) = Default::default();
                self.deeds.push(Deed::unknown(Origin::Statement, format!("it leads to more than {MAX_NAMES} names")));
                break;
            } else if let Some((mention, trail)) = self.writes.pop() {
                if seen.insert((mention.clone(), trail.origin, trail.schema.clone())) {
                    self.write(mention, &trail, session).await?;
                }
            } else if self.uses.is_empty() {
                self.implied(session).await?;
            } else {
                self.calls(session).await?;
            }
        }
        Ok(())
    }

    fn is_too_far(&self) -> bool {
        self.objects.len() + self.used.len() > MAX_NAMES
    }

    async fn object(&mut self, name: &Name, session: &mut dyn Session) -> Result<Option<Arc<Object>>> {
        if !self.objects.contains_key(name) {
            let found = session.catalog(CatalogQuery::Named(name.clone())).await?.objects;
            self.objects.insert(name.clone(), found.into_iter().find(|object| object.kind.is_relation()).map(Arc::new));
        }
        Ok(self.objects.get(name).cloned().flatten())
    }

    fn record(&mut self, act: Act, place: Place, trail: &Trail) {
        self.deeds.push(trail.deed(act, place));
    }
}
