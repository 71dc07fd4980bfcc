//! Previews a script, statement by statement.

mod edit;
mod insert;

use std::collections::BTreeSet;
use std::time::Instant;

use super::db::{Db, Known, Room};
use super::history::History;
use super::plan::{Plan, Preview};
use super::shape::{Reach, words};
use super::sql::Author;
use super::survey::Survey;
use super::{Change, Fate, Guard, Impact, StatementImpact, count, ddl, doubt, merge};
use crate::catalog::Event;
use crate::classify::lex::{Kind, Lexed, Tokens};
use crate::classify::{self, Analysis, Effect, Placement, Statement, grounds};
use crate::error::{Code, Result};
use crate::undo;

/// Later statements get counts, but no samples.
const DETAILED_STATEMENTS: usize = 20;

const DEPENDS: &str = "its rows depend on an earlier statement";

/// A preview as far as it has come, which is what counts when time runs out.
#[derive(Default)]
pub(crate) struct Progress {
    statements: Vec<StatementImpact>,
    plans: Vec<Plan>,
    /// The first reason why the write can't be undone.
    obstacle: Option<(usize, String)>,
    /// The triggers that an undo would set off.
    undo_triggers: BTreeSet<String>,
}

struct Previewer<'p, 'a> {
    db: &'p mut Db<'a>,
    progress: &'p mut Progress,
    history: History,
    room: Room,
    /// About how long the SQL of an undo would be.
    undo_bytes: usize,
    /// Whether queries may run between this statement and the next.
    may_follow: bool,
}

fn change_of(statement: &Statement, verb: Tokens<'_>) -> Change {
    let is_frame = matches!(statement.placement, Placement::Begin | Placement::Commit);
    let calls = [&grounds::UNKNOWN_FUNCTION, &grounds::USER_FUNCTION, &grounds::RUNS_CODE, &grounds::SEQUENCE];
    let calls = || statement.reasons.iter().any(|reason| calls.iter().any(|ground| ground.code == reason.code));
    match &*verb.folded(0) {
        _ if statement.is_setting && calls() => Change::Other,
        _ if is_frame || statement.is_setting || statement.effect == Effect::Read => Change::Nothing,
        "savepoint" | "release" | "save" => Change::Nothing,
        "insert" | "replace" => Change::Insert,
        "update" => Change::Update,
        "delete" => Change::Delete,
        "merge" => Change::Merge,
        _ if ddl::is_ddl(verb) => Change::Schema,
        _ => Change::Other,
    }
}

fn unknown(change: Change, statement: &Statement, why: &str) -> StatementImpact {
    let is_counted =
        matches!(change, Change::Insert | Change::Upsert | Change::Update | Change::Delete | Change::Merge);
    let can_roll_back = statement.warnings.iter().all(|warning| warning.rule != "not_atomic");
    StatementImpact { takes_ceiling: is_counted && can_roll_back, ..StatementImpact::unknown(change, why) }
}

/// Previews as much of a script as there is time for. Only a lost connection is an error.
pub(crate) async fn run(
    db: &mut Db<'_>,
    sql: &str,
    analysis: &Analysis,
    deadline: Instant,
    progress: &mut Progress,
) -> Result<()> {
    let dialect = db.dialect;
    let Some(grammar) = dialect.grammar() else { return Ok(()) };
    let lexed = Lexed::new(grammar.lexicon(), sql);
    let all: Vec<_> = classify::statements(grammar, lexed.tokens()).collect();
    let mut previewer =
        Previewer { db, progress, history: History::default(), room: Room::FULL, undo_bytes: 0, may_follow: true };
    // SQL that looks like a read is reviewed because it may be none.
    let hides_a_write = analysis.statements.iter().all(|statement| statement.effect == Effect::Read);
    for (index, (tokens, statement)) in all.iter().zip(&analysis.statements).enumerate() {
        if Instant::now() >= deadline {
            break;
        }
        let asks = |next: &Tokens<'_>| {
            dialect.habits().diagnostics.split_whitespace().any(|word| (0..next.len()).any(|at| next.is(at, word)))
        };
        previewer.may_follow = !all.get(index + 1).is_some_and(asks);
        let author = Author::new(dialect, *tokens, statement);
        let change = if hides_a_write { Change::Other } else { change_of(statement, tokens.skip(author.verb())) };
        match previewer.statement(&author, statement, change).await {
            Err(error) if matches!(error.code, Code::ConnectionLost | Code::Timeout) => return Err(error),
            // What was found before an error in the details stands.
            Err(_) if previewer.progress.statements.len() > index => {}
            Err(error) => {
                previewer.history.are_rows_lost = true;
                previewer.history.is_lost |= change == Change::Other;
                previewer.refuse_undo(format!("it has no preview, as {}", error.message));
                previewer.push(unknown(change, statement, &error.message), Plan::default());
            }
            Ok(()) => {}
        }
        if let Some(impact) = previewer.progress.statements.last_mut().filter(|impact| impact.unknown.is_some()) {
            impact.takes_ceiling = unknown(change, statement, "").takes_ceiling;
        }
    }
    Ok(())
}

impl Previewer<'_, '_> {
    async fn statement(&mut self, author: &Author<'_>, statement: &Statement, change: Change) -> Result<()> {
        let tokens = author.tokens;
        if !matches!(change, Change::Nothing | Change::Schema | Change::Other) {
            self.history.follow_triggers(self.db).await?;
        }
        match change {
            Change::Nothing => {
                self.history.is_lost |= statement.is_setting && !is_harmless(tokens);
                let impact = StatementImpact { change, rows: Some(0), guard: Guard::NotNeeded, ..Default::default() };
                self.push(impact, Plan::default());
            }
            Change::Schema => {
                let is_stale = self.history.is_lost;
                let names = words(&[tokens]);
                self.history.is_lost |= ["cascade", "schema", "database"].iter().any(|word| names.contains(*word))
                    && !tokens.is(0, "create");
                self.history.redefine(names);
                self.refuse_undo("only INSERT, UPDATE and DELETE can be undone".to_owned());
                self.push(ddl::outline(self.db, tokens), Plan::default());
                if let Some(impact) = self.progress.statements.last_mut() {
                    impact.unknown = Some("what is at stake couldn't be read".to_owned());
                    if !is_stale {
                        ddl::stakes(self.db, tokens, impact).await?;
                        impact.unknown = None;
                    }
                }
            }
            Change::Other => return Err(doubt("lazysql can't tell what this kind of statement does")),
            _ if self.history.is_lost => return Err(doubt(DEPENDS)),
            Change::Update | Change::Delete => self.edit(author.edit()?).await?,
            Change::Insert | Change::Upsert => self.insert(author.insert()?).await?,
            Change::Merge => {
                let (impact, reach) = merge::preview(self.db, author).await?;
                let Some(name) = impact.table.clone() else { return Err(doubt(DEPENDS)) };
                let table = self.db.table(&name).await?;
                if self.history.is_redefined(&name)
                    || self.history.touches(&table)
                    || self.history.shows_in(self.db, &reach).await?
                {
                    return Err(doubt(DEPENDS));
                }
                if table.object.no_rollback {
                    return Err(doubt(format!("{} can't be rolled back", name.name)));
                }
                self.history.write(&name).is_opaque = true;
                self.refuse_undo("MERGE can't be undone".to_owned());
                let plan = Plan { most: impact.rows, ..Plan::default() };
                self.finish(impact, plan, &reach).await?;
            }
        }
        Ok(())
    }

    fn push(&mut self, impact: StatementImpact, plan: Plan) {
        self.progress.statements.push(impact);
        self.progress.plans.push(plan);
    }

    /// Records why the statement that is about to be pushed can't be undone.
    fn refuse_undo(&mut self, why: String) {
        self.progress.obstacle.get_or_insert((self.progress.statements.len(), why));
    }

    fn is_detailed(&self) -> bool {
        self.progress.statements.len() < DETAILED_STATEMENTS
    }

    /// Checks that a survey's rows could be put back.
    async fn check_undo(&mut self, survey: &Survey<'_>) -> Result<()> {
        for group in survey.groups.iter().filter(|group| group.cascade.is_none() || !group.rows.is_empty()) {
            if self.progress.obstacle.is_none()
                && let Some(why) = undo::obstacle(self.db, group, &mut self.undo_bytes).await?
            {
                self.refuse_undo(why);
            }
            let event = if group.columns.is_some() { Event::Update } else { Event::Insert };
            self.progress.undo_triggers.extend(group.table.triggers(event));
            if self.progress.obstacle.is_none() && event == Event::Insert {
                let lost = survey.groups.iter().filter(|it| it.columns.is_none() && !it.rows.is_empty());
                let lost: Vec<_> = lost.map(|it| &it.table.name).chain(self.history.gone.tables()).collect();
                if let Some(why) = undo::refilled(self.db, &group.table, &lost).await? {
                    self.refuse_undo(why);
                }
            }
        }
        Ok(())
    }

    /// Adds what every statement that changes rows is told, and pushes it.
    async fn finish(&mut self, mut impact: StatementImpact, plan: Plan, reach: &Reach) -> Result<()> {
        if self.db.dialect.habits().cascades_fire_triggers {
            for cascade in impact.cascades.iter().filter(|cascade| cascade.fate != Fate::Blocks) {
                let event = if cascade.fate == Fate::Deleted { Event::Delete } else { Event::Update };
                let table = self.db.table(&cascade.table).await?;
                impact.triggers.extend(table.triggers(event));
                self.history.fire(&table, event);
            }
        }
        if let Some(name) = &impact.table {
            let events: &[Event] = match impact.change {
                Change::Insert => &[Event::Insert],
                Change::Update => &[Event::Update],
                Change::Delete => &[Event::Delete],
                _ => &[Event::Insert, Event::Update, Event::Delete],
            };
            let table = self.db.table(name).await?;
            events.iter().for_each(|event| self.history.fire(&table, *event));
            if events.contains(&Event::Insert) {
                self.progress.undo_triggers.extend(table.triggers(Event::Delete));
            }
        }
        impact.triggers.sort();
        impact.triggers.dedup();
        if !reach.functions.is_empty() {
            let names = reach.functions.join(", ");
            impact.notes.push(format!("It calls {names}. What a function writes isn't previewed, guarded or undone."));
        }
        if self.history.has_triggers && impact.guard != Guard::Unguarded && impact.change != Change::Insert {
            impact.notes.push("An earlier statement's triggers may change which rows these are.".to_owned());
        }
        self.history.has_triggers |= !impact.triggers.is_empty();
        let name = impact.table.clone().filter(|_| self.is_detailed());
        self.push(impact, plan);
        if let Some(name) = name {
            let table = self.db.table(&name).await?;
            let size = count::size(self.db, &table).await?;
            self.progress.statements.last_mut().into_iter().for_each(|impact| impact.table_size = Some(size));
        }
        Ok(())
    }
}

/// Whether a setting leaves names, values and constraints as a reading session has them.
fn is_harmless(setting: Tokens<'_>) -> bool {
    let at = 1 + usize::from(setting.is_any(1, &["local", "session"]));
    let name = setting.folded(at);
    let is_alone = setting.find(&[","]).is_none();
    is_alone && (name.ends_with("_timeout") || ["nocount", "xact_abort", "identity_insert"].contains(&&*name))
        || is_alone
            && setting.kind(at) == Kind::Variable
            && !name.starts_with("@@")
            && !words(&[setting]).contains("select")
            && (0..setting.len()).all(|at| setting.kind(at) != Kind::Open)
}

/// Keeps a statement's target and triggers, and drops what depends on an earlier statement.
fn without_rows(impact: StatementImpact) -> StatementImpact {
    StatementImpact {
        table: impact.table,
        triggers: impact.triggers,
        ..StatementImpact::unknown(impact.change, DEPENDS)
    }
}

impl Progress {
    /// Ends the preview. The statements that it didn't reach are unknown, for this reason.
    pub fn finish(mut self, analysis: &Analysis, known: Known, why: &str) -> Preview {
        for statement in &analysis.statements[self.statements.len()..] {
            let change = match statement.kind.split(' ').next().unwrap_or_default() {
                "INSERT" | "REPLACE" => Change::Insert,
                "UPDATE" => Change::Update,
                "DELETE" => Change::Delete,
                "MERGE" => Change::Merge,
                _ => Change::Other,
            };
            self.obstacle.get_or_insert((self.statements.len(), format!("it has no preview, as {why}")));
            self.statements.push(unknown(change, statement, why));
        }
        let is_script = analysis.statements.len() > 1;
        let obstacle =
            self.obstacle.map(|(at, why)| if is_script { format!("statement {}: {why}", at + 1) } else { why });
        let obstacle =
            obstacle.or_else(|| (!analysis.is_atomic()).then(|| "it doesn't run as one transaction".to_owned()));
        let mut impact = Impact::of(self.statements, analysis.is_atomic(), obstacle, &known);
        if impact.undoable && !self.undo_triggers.is_empty() {
            let names = Vec::from_iter(self.undo_triggers).join(", ");
            let lead = impact.undo_note.map(|note| note + ", and ").unwrap_or_default();
            impact.undo_note = Some(format!("{lead}an undo is refused if {names} keeps a row from coming back"));
        }
        Preview { known, plans: self.plans, ..Preview::new(impact) }
    }
}
