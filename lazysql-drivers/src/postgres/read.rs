//! One read: a read-only transaction that is always rolled back, in one round trip.

use std::time::{Duration, Instant};

use lazysql_core::driver::{CheckedRead, Flow, RowSink};
use lazysql_core::{Code, Error, Result, Value};
use postgres_protocol::Oid;
use tokio_postgres::error::SqlState;

use super::cap::Cap;
use super::failure::Report;
use super::pins::BEGIN;
use super::request::Request;
use super::session::PostgresSession;
use super::values::Delivery;
use super::wire::{self, Event};

/// Shows the writes that a read-only transaction lets through, and frees the locks that a rollback would keep.
const AFTERMATH: &str = "SELECT pg_catalog.txid_current_if_assigned(), \
    pg_catalog.current_setting('transaction_read_only'), pg_catalog.pg_advisory_unlock_all()";
const AFTERMATH_PLAN: &str = "lazysql_aftermath";

/// How long unwanted rows are discarded before the statement is cancelled, which takes a connection.
const DRAIN_PATIENCE: Duration = Duration::from_millis(50);

/// The most bytes that wait for the names of their types, which can't be looked up while rows stream.
const HOLD_LIMIT: usize = 4 << 20;

pub(super) struct Read<'a> {
    session: &'a mut PostgresSession,
    read: CheckedRead<'a>,
    params: Vec<Option<&'a Value<'static>>>,
    delivery: Delivery<'a>,
    timeout: Duration,
    started: Instant,
    cap: Cap,
    /// How many statements of ours went before it.
    before: usize,
    wrote: bool,
}

/// The part of an answer that came with types whose names aren't known.
#[derive(Default)]
struct Held {
    types: Vec<Oid>,
    events: Vec<Event>,
    bytes: usize,
}

impl<'a> Read<'a> {
    pub fn new(session: &'a mut PostgresSession, read: CheckedRead<'a>, sink: &'a mut dyn RowSink) -> Self {
        Self {
            timeout: session.pins.timeout(read.timeout()),
            session,
            read,
            params: read.step().params().collect(),
            delivery: Delivery::to(sink),
            started: Instant::now(),
            cap: Cap::of(read),
            before: 0,
            wrote: false,
        }
    }

    pub async fn run(mut self) -> Result<()> {
        self.session.types.forget_old();
        if self.read.row_limit().is_none() {
            self.name_types_first().await?;
        }
        loop {
            let held = self.stream().await?;
            let answer = std::mem::take(&mut self.session.wire.answer);
            self.session.clean_up().await?;
            self.session.types.learn(&mut self.session.wire, &held.types).await?;
            if held.bytes > HOLD_LIMIT {
                continue;
            }
            // A complaint about the text should be about the author's own, so the server gets that next.
            let is_of_text =
                |failure: &Report| failure.is(&SqlState::SYNTAX_ERROR) || failure.is(&SqlState::FEATURE_NOT_SUPPORTED);
            if answer.begun == self.before && answer.failure.as_ref().is_some_and(is_of_text) && self.cap.leave_text() {
                continue;
            }
            for event in held.events {
                self.delivery.pass(event, &self.session.types)?;
            }
            return self.outcome(answer.failure);
        }
    }

    /// An export is too large to hold, and can spare a round trip.
    async fn name_types_first(&mut self) -> Result<()> {
        let request = self.session.pins.begin(self.timeout)?;
        let request = request.describe(self.read.step().sql(), &self.params)?.commands(["ROLLBACK"])?;
        let PostgresSession { wire, types, .. } = self.session;
        let missing = types.missing_for(wire, request).await?;
        let failure = wire.answer.failure.take();
        self.session.clean_up().await?;
        self.outcome(failure)?;
        self.session.types.learn(&mut self.session.wire, &missing).await
    }

    /// Runs the statement, and delivers or holds its answer.
    async fn stream(&mut self) -> Result<Held> {
        let request = self.request()?;
        self.session.wire.send(request).await?;

        let mut held = Held::default();
        while let Some(event) = self.next().await? {
            held.types.extend(self.session.types.missing(&event));
            if held.types.is_empty() {
                self.delivery.pass(event, &self.session.types)?;
            } else {
                held.bytes += size_of::<Event>() + size(&event);
                held.events.push(event);
            }
            if self.delivery.flow == Flow::Stop || held.bytes > HOLD_LIMIT {
                self.stop().await?;
            }
        }
        let is_whole = self.session.wire.answer.failure.is_none();
        self.session.primed_for = (is_whole && self.may_prime()).then_some(self.timeout);
        Ok(held)
    }

    /// Whether what is kept on the session will be there after this statement: only stored code could replace it.
    fn may_prime(&self) -> bool {
        let statement = self.read.step().statement();
        statement.is_wrappable && !statement.may_run_stored_code && !self.session.pins.is_pooled
    }

    /// Setting the deadline and planning the aftermath take a third as long as a small read, so a read leaves both
    /// on the session for the next.
    fn request(&mut self) -> Result<Request> {
        let is_primed = self.session.primed_for.take() == Some(self.timeout) && self.may_prime();
        let request =
            if is_primed { Request::new().commands([BEGIN])? } else { self.session.pins.begin(self.timeout)? };
        self.before = request.statements;
        let (sql, row_limit) = self.cap.apply(self.read.step().sql());
        let request = request.statement(&sql, &self.params, row_limit)?;
        if is_primed {
            return request.execute(AFTERMATH_PLAN, &[])?.commands(["ROLLBACK"]);
        }
        let request = request.commands([AFTERMATH, "ROLLBACK"])?;
        if !self.may_prime() {
            return Ok(request);
        }
        request.prepare(AFTERMATH_PLAN, AFTERMATH)?.commands([self.session.pins.deadline("SESSION", self.timeout)])
    }

    /// The next part of the statement's own answer.
    async fn next(&mut self) -> Result<Option<Event>> {
        loop {
            match self.session.wire.next().await? {
                Some(Event::Row(row)) if self.session.wire.answer.ended > self.before => {
                    let cells = wire::cells(&row).collect::<Result<Vec<_>>>()?;
                    self.wrote |= !matches!(cells[..], [None, Some(b"on"), ..]);
                }
                event => return Ok(event),
            }
        }
    }

    async fn stop(&mut self) -> Result<()> {
        if let Ok(drained) = tokio::time::timeout(DRAIN_PATIENCE, self.drain()).await {
            return drained;
        }
        // A request that wasn't confirmed may still arrive, and must not hit another read.
        self.session.cancel_pending |= !self.session.canceller.deliver().await;
        self.drain().await
    }

    async fn drain(&mut self) -> Result<()> {
        while self.next().await?.is_some() {}
        Ok(())
    }

    fn outcome(&self, failure: Option<Report>) -> Result<()> {
        let error = |failure: &Report| failure.to_error_in(self.read.step().sql(), self.cap.lead());
        match failure {
            Some(refusal) if refusal.is(&SqlState::READ_ONLY_SQL_TRANSACTION) => {
                Err(Error { code: Code::NeedsReview, ..error(&refusal) })
            }
            _ if self.wrote => Err(Error::new(Code::NeedsReview, "the statement made a change, which was rolled back")),
            // The sink has all that it wanted, so what became of later rows doesn't matter.
            _ if self.delivery.flow == Flow::Stop => Ok(()),
            Some(stop) if stop.is(&SqlState::QUERY_CANCELED) && self.started.elapsed() >= self.timeout => {
                let mut message = format!("the read ran past {} ms", self.timeout.as_millis());
                if self.timeout < self.read.timeout() {
                    message += ", the statement_timeout that the server gives this login";
                }
                Err(Error { code: Code::Timeout, message, ..error(&stop) }.help("it was stopped; narrow the query"))
            }
            Some(failure) => Err(error(&failure)),
            None => Ok(()),
        }
    }
}

fn size(event: &Event) -> usize {
    match event {
        Event::Row(row) => row.buffer().len(),
        Event::Notice(notice) => notice.len(),
        Event::Columns(_) | Event::CopyOut { .. } | Event::CopyLine(_) => 0,
    }
}
