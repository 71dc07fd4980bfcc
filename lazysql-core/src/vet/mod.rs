//! Looks behind a statement's names, for calls that its text doesn't show.
//!
//! Views, users' functions and operators are judged by their definitions, as deep as those go. The same facts clear a
//! function that the text alone left unknown.

mod cache;
mod databases;
mod definition;
mod fact;

use std::collections::{HashMap, HashSet};

pub use cache::FACT_LIFETIME;
use cache::{Cache, Known, MAX_NAMES, meanings};
pub use definition::{Definition, ObjectKind, Takes};
use fact::{Reference, Scope, each_reference};

use crate::catalog::CatalogQuery;
use crate::classify::lex::{Lexed, Tokens};
use crate::classify::references::Usage;
use crate::classify::{self, Analysis, Effect, Grammar, Reason, Statement, Warning, grounds, secrets};
use crate::dialect::Dialect;
use crate::driver::Session;
use crate::error::Result;

/// Catalog facts about one target, each kept for [`FACT_LIFETIME`].
#[derive(Debug, Default)]
pub struct Facts {
    cache: Cache,
}

/// Where a statement first uses a reference.
struct Site {
    statement: usize,
    at: usize,
    reference: usize,
}

/// What a reference comes to, through all that it uses.
#[derive(Default)]
struct Outcome {
    exists: bool,
    reason: Option<Reason>,
    keeps_changes: bool,
    is_declared: bool,
    may_run_stored_code: bool,
}

/// What the clearing of a text's functions rests on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    /// Each one's body was read.
    Seen,
    /// Some were taken at the catalog's word.
    Declared,
}

impl Facts {
    /// Corrects `analysis` of `sql` with what the catalog knows. It touches `session` only for names it hasn't cached.
    pub async fn vet(
        &self,
        dialect: &dyn Dialect,
        sql: &str,
        analysis: &mut Analysis,
        session: &mut dyn Session,
    ) -> Result<Basis> {
        let Some(grammar) = dialect.grammar().filter(|_| analysis.effect != Effect::Forbidden) else {
            return Ok(Basis::Seen);
        };
        let lexed = Lexed::new(grammar.lexicon(), sql);
        let split: Vec<_> =
            classify::statements(grammar, lexed.tokens()).map(|raw| (raw, raw.without_comments())).collect();
        let statements: Vec<_> = split.iter().map(|(raw, plain)| plain.as_ref().map_or(*raw, Lexed::tokens)).collect();
        let may_move = analysis.statements.iter().any(|statement| statement.is_setting);
        let (references, sites) = collect(grammar, &statements, if may_move { &Scope::Anywhere } else { &Scope::Path });
        let known = match references.len() {
            0 => return Ok(Basis::Seen),
            1..=MAX_NAMES => self.cache.follow(grammar, references.iter().collect(), session).await?,
            _ => None,
        };
        let Some(known) = known else {
            let subject = format!("SQL that leads to more than {MAX_NAMES} names");
            for statement in analysis.statements.iter_mut().take(1) {
                statement.add(grounds::NOT_UNDERSTOOD.reason(&subject, statement.span.clone()));
            }
            analysis.effect = Effect::Write;
            return Ok(Basis::Seen);
        };
        if known.is_empty() && references.iter().all(|reference| reference.usage != Usage::Call) {
            return Ok(Basis::Seen);
        }
        let outcomes: Vec<_> = references.iter().map(|reference| outcome(&known, reference)).collect();

        // A call of nothing is left for the server to report, if the driver can tell that nothing answers to it.
        let is_unknown = |index: usize| references[index].usage == Usage::Call && !outcomes[index].exists;
        let may_read = |site: &&Site| analysis.statements.get(site.statement).is_some_and(has_unknown_function);
        let unknown = sites.iter().filter(may_read).map(|site| site.reference).filter(|&index| is_unknown(index));
        let names: Vec<_> = unknown.map(|index| references[index].key.name.clone()).collect();
        let safe: HashSet<_> = match names.is_empty() {
            true => HashSet::new(),
            false => session.catalog(CatalogQuery::SafeToCall(names)).await?.safe_to_call.into_iter().collect(),
        };

        for group in sites.chunk_by(|a, b| a.statement == b.statement) {
            let tokens = statements[group[0].statement];
            let Some(statement) = analysis.statements.get_mut(group[0].statement) else { continue };
            if group
                .iter()
                .all(|site| !is_unknown(site.reference) || safe.contains(&references[site.reference].key.name))
            {
                statement.reasons.retain(|reason| reason.code != grounds::UNKNOWN_FUNCTION.code);
                statement.effect = statement.reasons.iter().map(|reason| reason.effect).max().unwrap_or(Effect::Read);
            }
            for site in group {
                apply(&outcomes[site.reference], tokens, site.at, statement);
                check_passwords(grammar, &known, &references[site.reference], tokens, site.at, statement);
            }
        }
        analysis.effect = analysis.statements.iter().map(|statement| statement.effect).max().unwrap_or(analysis.effect);
        let is_declared = !safe.is_empty() || outcomes.iter().any(|outcome| outcome.is_declared);
        Ok(if is_declared { Basis::Declared } else { Basis::Seen })
    }

    /// Forgets everything, as after a write.
    pub fn clear(&self) {
        self.cache.clear();
    }
}

fn has_unknown_function(statement: &Statement) -> bool {
    statement.reasons.iter().any(|reason| reason.code == grounds::UNKNOWN_FUNCTION.code)
}

/// The distinct references of a script, and where each statement first uses each.
fn collect(grammar: &dyn Grammar, statements: &[Tokens<'_>], bare: &Scope) -> (Vec<Reference>, Vec<Site>) {
    let mut indices: HashMap<Reference, (usize, usize)> = HashMap::new();
    let mut sites = Vec::new();
    for (statement, &tokens) in statements.iter().enumerate() {
        let (first_call, first_relation) = evaluated_from(tokens);
        each_reference(grammar, tokens, bare, |at, found| {
            let next = indices.len();
            if at >= if found.usage == Usage::Relation { first_relation } else { first_call } && next <= MAX_NAMES {
                let (reference, last_user) = indices.entry(found).or_insert((next, usize::MAX));
                if std::mem::replace(last_user, statement) != statement {
                    sites.push(Site { statement, at, reference: *reference });
                }
            }
        });
    }
    let mut references: Vec<_> = indices.into_iter().collect();
    references.sort_unstable_by_key(|(_, (index, _))| *index);
    (references.into_iter().map(|(reference, _)| reference).collect(), sites)
}

/// From which token on a statement calls the functions and reads the relations that it names. Dropping, replacing or
/// describing an object runs none of it.
pub(crate) fn evaluated_from(statement: Tokens<'_>) -> (usize, usize) {
    let first = |words| (0..statement.len()).find(|&at| statement.is_any(at, words)).unwrap_or(usize::MAX);
    if statement.is_any(0, &["drop", "grant", "revoke", "comment", "rename", "pragma"]) {
        (usize::MAX, usize::MAX)
    } else if statement.is_any(0, &["create", "alter"]) {
        (first(&["as", "select", "default", "check", "using", "begin", "return"]), first(&["as", "select"]))
    } else if statement.is(0, "show") {
        (0, first(&["select", "where"]))
    } else if statement.is_any(0, &["describe", "desc"]) {
        (0, first(&["select", "table"]))
    } else {
        (0, 0)
    }
}

fn outcome(known: &Known, root: &Reference) -> Outcome {
    let mut outcome = Outcome::default();
    let mut pending: Vec<_> = meanings(known, root).collect();
    outcome.exists = !pending.is_empty();
    let mut seen = HashSet::new();
    while let Some(fact) = pending.pop() {
        outcome.keeps_changes |= fact.object.kind == ObjectKind::TableWithoutRollback;
        outcome.is_declared |= fact.object.kind == ObjectKind::ReadingFunction && !fact.has_body;
        outcome.may_run_stored_code |= match fact.object.kind {
            ObjectKind::ReadingFunction | ObjectKind::VolatileFunction => true,
            kind => kind == ObjectKind::View && !fact.has_body,
        };
        if fact.reason.as_ref().map(|reason| reason.effect) > outcome.reason.as_ref().map(|reason| reason.effect) {
            outcome.reason.clone_from(&fact.reason);
        }
        pending.extend(fact.references.iter().filter(|used| seen.insert(*used)).flat_map(|used| meanings(known, used)));
    }
    if let Some(reason) =
        outcome.reason.as_mut().filter(|reason| !reason.message.starts_with(&format!("{} ", root.key.name)))
    {
        reason.message = format!("behind {}, {}", root.key.name, reason.message);
    }
    outcome
}

fn apply(outcome: &Outcome, tokens: Tokens<'_>, at: usize, statement: &mut Statement) {
    let span = || tokens.slice(tokens.path_start(at)..at + 1).whole();
    let says_more = |reason: &&Reason| statement.reasons.len() < 32 || reason.effect > statement.effect;
    if let Some(reason) = outcome.reason.as_ref().filter(says_more) {
        statement.add(Reason { span: span(), ..reason.clone() });
    }
    statement.may_run_stored_code |= outcome.may_run_stored_code;
    if outcome.keeps_changes && is_target(&statement.kind, tokens, at) {
        let message = format!("{} can't be rolled back: if anything fails, its changes stay.", tokens.name(at));
        statement.warnings.push(Warning { rule: "not_atomic".into(), message, span: span() });
    }
}

/// Whether the table at `at` is one that the statement may change, rather than one that it only reads.
fn is_target(kind: &str, tokens: Tokens<'_>, at: usize) -> bool {
    let end = match kind {
        "INSERT" | "REPLACE" => tokens.find(&["select", "values", "value", "set", "("]),
        "UPDATE" => tokens.find(&["set"]),
        "DELETE" => tokens.find(&["where"]),
        _ => return false,
    };
    end.is_none_or(|end| at < end)
}

/// A table of passwords needs no schema where that schema is the session's own.
fn check_passwords(
    grammar: &dyn Grammar,
    known: &Known,
    reference: &Reference,
    tokens: Tokens<'_>,
    at: usize,
    statement: &mut Statement,
) {
    let vocabulary = grammar.vocabulary();
    for fact in meanings(known, reference).filter(|fact| fact.object.kind == ObjectKind::Table) {
        let secret = secrets::find(vocabulary, Some(&fact.object.schema), &reference.key.name.to_ascii_lowercase());
        if statement.effect == Effect::Read && secret.is_some_and(|it| secrets::is_exposed(vocabulary, tokens, at, it))
        {
            statement.add(grounds::PASSWORDS.reason(&reference.key.name, tokens.span(at)));
        }
    }
}
