//! Proposes the reversal of an applied write.

use std::time::Instant;

use jiff::{SignedDuration, Timestamp};

use super::preview::{Look, Surveying, refused};
use super::read::Capped;
use super::submit::Routed;
use super::{Gate, Request};
use crate::audit::{Event, Kind};
use crate::config::Connection;
use crate::driver::Secret;
use crate::error::{Code, Error, Result};
use crate::impact::Impact;
use crate::impact::db::Db;
use crate::impact::plan::Preview;
use crate::response::{Response, Status};
use crate::review::{Claim, Record, Review, State, Verb};
use crate::text;
use crate::undo::{KEPT_DAYS, Reversal, UndoData};

/// File systems keep coarse times.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_secs(5);

/// Works out an undo, and tries its check without locks.
struct Reversing {
    data: UndoData,
    later: Vec<UndoData>,
    reversal: Option<Reversal>,
}

impl Surveying for Reversing {
    async fn run(&mut self, db: &mut Db<'_>) -> Result<()> {
        self.reversal.insert(Reversal::new(db, self.data.clone(), &self.later).await?).check(db).await.map(drop)
    }
}

fn not_undoable(id: &str, why: &str) -> Error {
    Error::new(Code::NotUndoable, format!("review {id} can't be undone: {why}"))
        .help(format!("nothing was changed; `lazysql proposal show {id}` has what ran"))
}

impl Gate {
    /// Proposes the reversal of the write that review `id` applied, and answers as [`Gate::submit`] does.
    ///
    /// The request gives the caller and what to do with a write; its SQL and connection are replaced. `secret` is as
    /// for [`Gate::open_review`].
    pub async fn undo(&self, id: &str, secret: Option<Secret>, request: Request) -> Response {
        let (_running, began) = (self.0.tasks.token(), Instant::now());
        let purpose =
            Some(request.purpose.map_or(format!("Undo review {id}"), |why| format!("Undo review {id}: {why}")));
        let mut request =
            Request { sql: String::new(), params: Vec::new(), purpose, undoes: Some(id.to_owned()), ..request };
        let mut connection = None;
        let proposed = async {
            let write = self.record(id).await?;
            if write.proposal.hardened {
                self.check_not_hardened(&self.connection_of(&write.proposal)?, &self.undo_command(id))?;
            }
            let work = self.reversing(&write, "").await?;
            let connection = &*connection.insert(self.reachable(&write.proposal, secret)?);
            request.sql = self.reversal_sql(connection, &request, work).await?;
            match self.route(connection, &request, &mut Capped).await? {
                Routed::Held(held) => self.propose(connection, &request, held).await,
                Routed::Answered(_) => Err(not_undoable(id, "its undo writes nothing")),
            }
        };
        match proposed.await {
            Ok(answered) => answered,
            Err(error) => {
                request.sql.clear();
                self.answer_call(&request, connection.as_ref(), began, error.into()).await
            }
        }
    }

    /// The command with which a human proposes that reversal.
    pub fn undo_command(&self, id: &str) -> String {
        format!("{}{} undo {id}", self.0.apply_prefix, self.0.command)
    }

    async fn reversal_sql(&self, connection: &Connection, request: &Request, work: Reversing) -> Result<String> {
        let mut look = Look::new(self, connection, &[], work);
        let checked = look.take(&request.caller.cancel).await;
        let call = self.call_event(request, Some(connection), Status::Ok);
        self.0.audit.record(&Event { event: Kind::Preview, sql: Some(look.log.join(";\n").into()), ..call }).await?;
        checked.map(|()| look.work.reversal.map(|reversal| reversal.sql()).unwrap_or_default())
    }

    /// What the store has for undoing a write. `undo` is the review that asks, if there is one yet.
    async fn reversing(&self, write: &Record, undo: &str) -> Result<Reversing> {
        let id = &write.proposal.id;
        let (Some(Claim { time, verb: Verb::Approve { impact, terms, .. }, .. }), State::Applied) =
            (&write.claim, write.state())
        else {
            let state = text::name_of(&write.state());
            return Err(not_undoable(
                id,
                &format!("only a write that is known to have committed can be, and it is {state}"),
            ));
        };
        if Timestamp::now().duration_since(*time) > SignedDuration::from_hours(24 * i64::from(KEPT_DAYS)) {
            return Err(not_undoable(id, &format!("its rows are only kept for {KEPT_DAYS} days")));
        }
        let Some(data) = self.0.store.undo_data(id).await? else {
            let changed_nothing = write.outcome.as_ref().is_some_and(|outcome| outcome.response.undoable.is_none());
            return Err(not_undoable(
                id,
                match impact.as_deref() {
                    Some(Impact { undoable: false, undo_note: Some(why), .. }) => why,
                    _ if terms.without_undo => "it was approved without undo",
                    Some(_) if changed_nothing => "it changed no rows",
                    _ => "its rows aren't in the store",
                },
            ));
        };
        let (mut later, mut others) = (Vec::new(), self.undos_since(write, undo).await?);
        let ended = |record: &Record| record.outcome.as_ref().map(|outcome| outcome.time);
        others.sort_by_key(ended);
        for other in others {
            if other.state() == State::Applied && ended(&other) > ended(write) {
                later.extend(self.0.store.undo_data(&other.proposal.id).await?);
            }
        }
        Ok(Reversing { data, later, reversal: None })
    }

    /// The undos on a write's database since it ran, but for `own`. It fails if one has undone that write, or may have.
    async fn undos_since(&self, write: &Record, own: &str) -> Result<Vec<Record>> {
        let (id, since) = (&write.proposal.id, write.claim.as_ref().map(|claim| claim.time - CLOCK_SLACK));
        let mut undos = Vec::new();
        for other in self.0.store.ids(since).await?.iter().filter(|other| *other != own) {
            let Ok(record) = self.0.store.load(other).await else { continue };
            let has_run = matches!(record.state(), State::Running | State::Applied | State::Partial | State::Unknown);
            if has_run && record.proposal.undoes.as_ref() == Some(id) {
                let state = text::name_of(&record.state());
                return Err(not_undoable(
                    id,
                    &format!("a write is undone once, and review {other} did that (now: {state})"),
                ));
            }
            undos.extend(
                (record.proposal.undoes.is_some() && record.proposal.target == write.proposal.target).then_some(record),
            );
        }
        Ok(undos)
    }

    /// Comes after the claim, so that of two undos of one write at least one sees the other.
    pub(super) async fn undo_once(&self, review: &Review) -> Result<()> {
        let Some(id) = &review.proposal.undoes else { return Ok(()) };
        self.undos_since(&self.0.store.load(id).await?, &review.proposal.id).await.map(drop)
    }

    /// Nothing in the stored review is trusted: the undo is worked out again, and must be the same.
    pub(super) async fn preview_undo(&self, review: &Review, id: &str) -> (Preview, Vec<String>) {
        let work = async {
            let write = self.record(id).await?;
            if write.proposal.target != review.proposal.target {
                return Err(not_undoable(id, "it ran on another database"));
            }
            self.reversing(&write, &review.proposal.id).await
        };
        let mut look = match work.await {
            Ok(work) => Look::new(self, &review.connection, &[], work),
            Err(error) => return (refused(review, error), Vec::new()),
        };
        let checked = look.take(&review.stop).await;
        let Some(reversal) = look.work.reversal.filter(|reversal| reversal.sql() == *review.sql) else {
            let error =
                checked.err().unwrap_or_else(|| not_undoable(id, "this SQL is not its undo; propose that again"));
            return (refused(review, error), look.log);
        };
        let mut statements = reversal.statements();
        let warning = checked.err().map(|error| format!("As things stand, {}.", error.message));
        statements.iter_mut().find(|it| it.table.is_some()).into_iter().for_each(|it| it.notes.extend(warning.clone()));
        let impact = Impact::of(statements, review.analysis.is_atomic(), None, &look.known);
        (Preview { known: look.known, reversal: Some(reversal), ..Preview::new(impact) }, look.log)
    }
}
