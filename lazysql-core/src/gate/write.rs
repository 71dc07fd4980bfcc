//! Steps through an approved write, and tells truly what became of it.

use std::time::Duration;

use super::collect::Collector;
use super::guarded::Guarded;
use super::read::locate;
use super::settle::outcome_unknown;
use crate::classify::{Placement, Statement};
use crate::driver::{Affected, ApprovedWrite, Cancel, Committed, RolledBack, Session, Step, WriteTx};
use crate::error::{Code, Error};
use crate::impact::plan::Preview;
use crate::response::{Response, Status};
use crate::review::{Review, Terms};

/// A cancellation that arrives between two messages is lost, so it is repeated.
const CANCEL_INTERVAL: Duration = Duration::from_millis(250);

/// Why a write stopped, and what became of the work since its last commit.
struct Failure {
    error: Error,
    rest: RolledBack,
}

struct Run<'a> {
    review: &'a Review,
    tx: Box<dyn WriteTx>,
    canceller: Box<dyn Cancel>,
    rows: Collector,
    cap: Option<crate::policy::Cap>,
    guarded: Guarded<'a>,
    is_open: bool,
    /// How many statements, from the first, are committed.
    committed: usize,
}

pub(super) async fn run(session: Box<dyn Session>, review: &Review, preview: &Preview, terms: Terms) -> Response {
    let canceller = session.canceller();
    let write = ApprovedWrite::new(review.connection.limits.lock_timeout());
    let begun = async { review.gate.undo_once(review).await.map(|()| session.begin(write))?.await };
    let tx = match begun.await {
        Ok(tx) => tx,
        Err(error) => return Response { note: Some("Nothing ran.".to_owned()), ..error.into() },
    };
    let rows = Collector::new(&review.proposal.limits, None);
    let guarded = Guarded::new(review, preview, terms);
    let mut run =
        Run { review, tx, canceller, rows, guarded, cap: review.ruling.cap.clone(), is_open: false, committed: 0 };
    match run.all().await {
        Ok(()) => Response { undoable: run.guarded.is_undoable, note: run.guarded.note, ..run.rows.finish() },
        Err(failure) => run.report(failure),
    }
}

impl<'a> Run<'a> {
    async fn all(&mut self) -> Result<(), Failure> {
        let statements = &self.review.analysis.statements;
        self.guarded.prepare(&mut *self.tx).await.map_err(|error| Failure { error, rest: RolledBack::Yes })?;
        for (index, statement) in statements.iter().enumerate().filter(|(_, s)| s.placement == Placement::Before) {
            self.execute(index, statement).await?;
        }
        let begin = statements.iter().find(|statement| statement.placement == Placement::Begin);
        for (index, statement) in statements.iter().enumerate() {
            match statement.placement {
                Placement::Before | Placement::Begin | Placement::Commit => {}
                Placement::Transaction => {
                    if !self.is_open {
                        let opened = self.tx.open(begin.map(|begin| self.step(begin))).await;
                        opened.map_err(|error| Failure { error, rest: RolledBack::Yes })?;
                        self.is_open = true;
                    }
                    self.execute(index, statement).await?;
                }
                Placement::Standalone => {
                    self.commit(index).await?;
                    self.execute(index, statement).await?;
                    self.committed = index + 1;
                }
            }
        }
        if self.is_open
            && let Err(error) = stoppable(self.review, &*self.canceller, self.guarded.finish(&mut *self.tx)).await
        {
            return Err(Failure { error, rest: self.tx.rollback().await });
        }
        self.commit(statements.len()).await
    }

    fn step(&self, statement: &'a Statement) -> Step<'a> {
        Step::new(&self.review.sql, statement, &self.review.proposal.params)
    }

    async fn execute(&mut self, index: usize, statement: &'a Statement) -> Result<(), Failure> {
        self.stop_if_cancelled().await?;
        self.rows.start(index, None);
        self.review.running_statement.store(index + 1, std::sync::atomic::Ordering::Relaxed);
        let (review, step) = (self.review, self.step(statement));
        let executing = self.guarded.execute(&mut *self.tx, index, step, &mut self.rows);
        let executed = stoppable(review, &*self.canceller, executing).await;
        let count = |affected: Affected| {
            self.cap.iter_mut().try_for_each(|cap| cap.count(index, affected.rows)).map(|()| affected)
        };
        match executed.and_then(count) {
            Ok(affected) => {
                self.rows.end(affected.rows);
                Ok(())
            }
            Err(error) => {
                let error = if review.stop.is_cancelled() { cancelled() } else { error };
                Err(Failure {
                    error: locate(error, &review.sql, &review.analysis, index),
                    rest: self.tx.rollback().await,
                })
            }
        }
    }

    /// Commits the open transaction, which holds the statements before `end`.
    async fn commit(&mut self, end: usize) -> Result<(), Failure> {
        if !self.is_open {
            return Ok(());
        }
        self.stop_if_cancelled().await?;
        match stoppable(self.review, &*self.canceller, self.tx.commit()).await {
            Committed::Yes => (self.committed, self.is_open) = (end, false),
            Committed::No(error) => return Err(Failure { error, rest: RolledBack::Yes }),
            Committed::Unknown(error) => return Err(Failure { error, rest: RolledBack::Unknown }),
        }
        Ok(())
    }

    async fn stop_if_cancelled(&mut self) -> Result<(), Failure> {
        if !self.review.stop.is_cancelled() {
            return Ok(());
        }
        Err(Failure { error: cancelled(), rest: if self.is_open { self.tx.rollback().await } else { RolledBack::Yes } })
    }

    fn report(mut self, Failure { error, rest }: Failure) -> Response {
        let done = &self.review.analysis.statements[..self.committed];
        let lasts =
            |s: &Statement| !s.is_setting && matches!(s.placement, Placement::Transaction | Placement::Standalone);
        let stayed = done.iter().any(lasts).then(|| match self.committed {
            1 => "Statement 1 was applied and stays.".to_owned(),
            last => format!("Statements 1 to {last} were applied and stay."),
        });
        self.rows.keep_statements(if stayed.is_some() { self.committed } else { 0 });
        let (status, error, note) = match (rest, stayed) {
            (RolledBack::Yes, None) => (Status::Error, error, Some("Nothing was changed.".to_owned())),
            (RolledBack::Yes, Some(stayed)) => (Status::Partial, error, Some(format!("{stayed} No later one does."))),
            (RolledBack::Partly(rest), None) => (Status::Partial, error, Some(rest)),
            (RolledBack::Partly(rest), Some(stayed)) => (Status::Partial, error, Some(format!("{stayed} {rest}"))),
            (RolledBack::Unknown, stayed) => {
                (Status::Unknown, Error { sql: error.sql, ..outcome_unknown(&error.message) }, stayed)
            }
        };
        Response { status, error: Some(error), note, ..self.rows.finish() }
    }
}

fn cancelled() -> Error {
    Error::new(Code::Cancelled, "the reviewer cancelled the write while it ran").help("ask the user what to do")
}

/// Passes the reviewer's cancellation on, yet awaits `work` to its end: only the server can say what became of it.
async fn stoppable<T>(review: &Review, canceller: &dyn Cancel, work: impl Future<Output = T>) -> T {
    let keep_cancelling = async {
        review.stop.cancelled().await;
        loop {
            canceller.cancel().await;
            tokio::time::sleep(CANCEL_INTERVAL).await;
        }
    };
    tokio::select! {
        done = work => done,
        never = keep_cancelling => never,
    }
}
