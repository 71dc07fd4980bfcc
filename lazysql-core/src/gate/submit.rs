//! The steps that every request takes: resolve, analyse, judge, then read or review.

use std::time::Instant;

use futures_util::FutureExt;

use super::pool::Lease;
use super::read::{Capped, Job};
use super::{Gate, OnWrite, Request};
use crate::classify::{Analysis, Effect};
use crate::config::Connection;
use crate::driver::ReadGuard;
use crate::error::{Code, Error, Result};
use crate::policy::{self, Verdict};
use crate::response::Response;
use crate::value::Value;
use crate::vet::Basis;

/// SQL that needs a recorded approval.
pub(super) struct Held {
    pub(super) analysis: Analysis,
    /// Why it is held although its text is a read.
    pub(super) hidden_cause: Option<String>,
    pub(super) is_allowed_by_policy: bool,
}

pub(super) enum Routed {
    Answered(Box<Response>),
    Held(Held),
}

/// Runs SQL that has been found to be all reads.
pub(super) trait Reader: Send {
    fn read(
        &mut self,
        lease: &mut Lease,
        connection: &Connection,
        request: &Request,
        analysis: &Analysis,
    ) -> impl Future<Output = Result<Response>> + Send;
}

impl Gate {
    /// Runs a read at once, or puts a write up for review. Every failure is a [`Response`] too, and is logged.
    pub async fn submit(&self, request: Request) -> Response {
        let (_running, began) = (self.0.tasks.token(), Instant::now());
        let connection = match self.connection(request.connection.as_deref()) {
            Ok(connection) if request.caller.is_person => connection.for_person(),
            Ok(connection) => connection,
            Err(error) => return self.answer_call(&request, None, began, error.into()).await,
        };
        let response = match self.route(&connection, &request, &mut Capped).await {
            Ok(Routed::Answered(response)) => *response,
            // Each rare step is boxed: a future is as large as its largest step, and is copied at every call.
            Ok(Routed::Held(held)) => match self.propose(&connection, &request, held).boxed().await {
                Ok(answered) => return answered,
                Err(error) => error.into(),
            },
            Err(error) => error.into(),
        };
        self.answer_call(&request, Some(&connection), began, response).await
    }

    pub(super) async fn route(
        &self,
        connection: &Connection,
        request: &Request,
        reader: &mut impl Reader,
    ) -> Result<Routed> {
        if request.max_rows == Some(0) {
            return Err(Error::new(Code::InvalidArgument, "maxRows is 0").help("ask for at least 1 row"));
        }
        let analysis = self.analyze(connection, &request.sql, &request.params)?;
        // A plain write is refused without a connection.
        if !analysis.may_be_read() {
            may_review(connection, request.on_write, why_not_a_read(&analysis))?;
        }
        let job = Route { gate: self, connection, request, analysis, reader };
        let mut routed = self.reading(connection, &request.caller.cancel, job).await;
        if let Err(error) = &mut routed {
            self.advise(connection, &request.caller.cancel, &request.sql, error).boxed().await;
        }
        let routed = routed?;
        if let Routed::Held(held) = &routed {
            let why = held.hidden_cause.as_deref().unwrap_or(why_not_a_read(&held.analysis));
            may_review(connection, request.on_write, why)?;
        }
        Ok(routed)
    }

    /// Analyses text alone, and refuses what no catalog could make runnable.
    pub(super) fn analyze(&self, connection: &Connection, sql: &str, params: &[Value<'_>]) -> Result<Analysis> {
        let mut analysis = self.0.registry.driver(&connection.target)?.dialect().analyze(sql);
        if let Some(error) = analysis.error.take() {
            return Err(error);
        }
        if analysis.effect == Effect::Forbidden {
            return Err(policy::forbidden(sql, &analysis));
        }
        self.check_databases(connection, sql)?;
        let (wanted, given) = (analysis.parameter_count(), params.len());
        if wanted != given {
            return Err(Error::new(
                Code::InvalidParams,
                format!("the SQL takes {wanted} parameter(s), but got {given}"),
            )
            .help("give one value for each placeholder, written in this engine's own style"));
        }
        Ok(analysis)
    }

    /// Corrects an analysis with what the catalog knows, and refuses what that shows to be forbidden.
    pub(super) async fn vet(
        &self,
        lease: &mut Lease,
        connection: &Connection,
        sql: &str,
        analysis: &mut Analysis,
    ) -> Result<Basis> {
        let dialect = self.0.registry.driver(&connection.target)?.dialect();
        let basis = lease.pool.clone().facts.vet(dialect, sql, analysis, lease.session()?).await?;
        self.check_databases_behind(lease, connection, sql).await?;
        if analysis.effect == Effect::Forbidden { Err(policy::forbidden(sql, analysis)) } else { Ok(basis) }
    }
}

pub(super) fn why_not_a_read(analysis: &Analysis) -> &str {
    analysis.worst_reason().map_or("it needs a review", |reason| &reason.message)
}

fn may_review(connection: &Connection, on_write: OnWrite, why: &str) -> Result<()> {
    if connection.read_only {
        return Err(policy::read_only(connection, why));
    }
    if on_write == OnWrite::Refuse {
        return Err(Error::new(Code::NeedsReview, format!("this is not a plain read: {why}"))
            .help("nothing ran; send it for a human's review with `execute_sql` or `lazysql propose`"));
    }
    Ok(())
}

struct Route<'a, R> {
    reader: &'a mut R,
    gate: &'a Gate,
    connection: &'a Connection,
    request: &'a Request,
    analysis: Analysis,
}

impl<R: Reader> Job for Route<'_, R> {
    type Output = Routed;

    async fn run(&mut self, lease: &mut Lease) -> Result<Routed> {
        let Self { gate, connection, request, .. } = *self;
        let mut analysis = self.analysis.clone();
        let basis = gate.vet(lease, connection, &request.sql, &mut analysis).await?;
        let is_guarded = match gate.0.registry.driver(&connection.target)?.info().read_guard {
            ReadGuard::Engine => true,
            ReadGuard::Rollback => self.analysis.effect == Effect::Read || basis == Basis::Seen,
            ReadGuard::None => false,
        };
        let mut hidden_cause = None;
        if analysis.effect == Effect::Read {
            hidden_cause = Some(match gate.0.policy.judge(connection, &analysis) {
                Verdict::Deny(error) => return Err(error),
                Verdict::Review => "the policy wants it reviewed".to_owned(),
                Verdict::Allow if !is_guarded => "this engine can't keep it from writing".to_owned(),
                Verdict::Allow => match self.reader.read(lease, connection, request, &analysis).await {
                    Err(refusal) if refusal.code == Code::NeedsReview => {
                        format!("the database refused it as a write ({})", refusal.message)
                    }
                    done => return done.map(|response| Routed::Answered(response.into())),
                },
            });
            analysis.effect = Effect::Write;
        }
        let is_allowed_by_policy = !connection.read_only
            && match gate.0.policy.judge(connection, &analysis) {
                Verdict::Deny(error) => return Err(error),
                verdict => verdict == Verdict::Allow && hidden_cause.is_none(),
            };
        Ok(Routed::Held(Held { analysis, hidden_cause, is_allowed_by_policy }))
    }
}
