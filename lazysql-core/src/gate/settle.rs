//! Brings stored reviews up to date. There is no daemon, so whoever looks at a review ends it if it is overdue.

use std::time::Duration;

use jiff::Timestamp;

use super::Gate;
use super::journal::{milliseconds, with_result};
use crate::audit::{Event, Kind};
use crate::error::{Code, Error, Result};
use crate::render::Format;
use crate::response::{Edit, Response};
use crate::review::{Claim, Hold, Outcome, Proposal, Record, Stage, Verb};

pub(super) enum Standing {
    Pending,
    Running,
    Ended(Box<Response>),
}

const CHECK_FIRST: &str = "it is never retried; read the data to see whether it took effect before you send it again";

pub(super) fn outcome_unknown(cause: &str) -> Error {
    Error::new(Code::OutcomeUnknown, format!("{cause}, so the write may or may not have been committed"))
        .help(CHECK_FIRST)
}

/// What to tell a requester whose review can't be read any more: another process may have run it.
pub(super) fn lost_track(cause: Error) -> Response {
    outcome_unknown(&cause.message).into()
}

/// What a claim means by itself, without the result of a write.
fn response_to(verb: &Verb) -> Response {
    match verb {
        Verb::Approve { .. } => {
            outcome_unknown("the process that was running it died, or couldn't store the outcome").into()
        }
        Verb::Reject { reason } => {
            let error = Error::new(Code::Rejected, "the reviewer rejected this write")
                .help("nothing ran; don't send it again unchanged");
            Response { reason: reason.clone(), ..error.into() }
        }
        Verb::Expire => Error::new(Code::ReviewTimeout, "nobody decided this review in time")
            .help("nothing ran; ask the user before you send it again")
            .into(),
        Verb::Withdraw => Error::new(Code::Withdrawn, "the requester cancelled this review, or exited")
            .help("nothing ran; send it again if it is still needed")
            .into(),
    }
}

impl Gate {
    /// A review as it stands now.
    pub async fn record(&self, id: &str) -> Result<Record> {
        let record = self.0.store.load(id).await?;
        if record.outcome.is_some() {
            return Ok(record);
        }
        match self.settle(&record.proposal).await? {
            Standing::Pending => Ok(record),
            Standing::Running => self.0.store.load(id).await,
            // It has ended even if that can't be stored.
            Standing::Ended(response) => {
                let (record, ended) =
                    (self.0.store.load(id).await?, Outcome { time: Timestamp::now(), response: *response });
                Ok(Record { outcome: record.outcome.or(Some(ended)), ..record })
            }
        }
    }

    /// The ids of all stored reviews, in no order.
    pub async fn review_ids(&self) -> Result<Vec<String>> {
        self.0.store.ids(None).await
    }

    /// How far a review has come, without reading it.
    pub async fn review_stage(&self, id: &str) -> Result<Stage> {
        self.0.store.stage(id).await
    }

    /// Tells other processes that a human is looking out for reviews, so that their calls wait for the decision.
    pub async fn watch_reviews(&self) -> Result<Hold> {
        self.0.store.watch().await
    }

    /// Waits until a review is no longer pending.
    pub async fn decided(&self, proposal: &Proposal) -> Result<()> {
        while matches!(self.settle(proposal).await?, Standing::Pending) {
            tokio::time::sleep(super::propose::POLL).await;
        }
        Ok(())
    }

    pub(super) async fn settle(&self, proposal: &Proposal) -> Result<Standing> {
        loop {
            let verb = match self.0.store.stage(&proposal.id).await? {
                Stage::Running => return Ok(Standing::Running),
                Stage::Unattended if proposal.attended => Verb::Withdraw,
                Stage::Awaited | Stage::Unattended if proposal.has_expired() => Verb::Expire,
                Stage::Awaited | Stage::Unattended => return Ok(Standing::Pending),
                Stage::Abandoned | Stage::Ended => {
                    let response = match self.0.store.load(&proposal.id).await? {
                        Record { outcome: Some(outcome), .. } => outcome.response,
                        Record { claim: Some(claim), .. } => {
                            self.finish(proposal, &claim, response_to(&claim.verb), None).await
                        }
                        Record { .. } => continue,
                    };
                    return Ok(Standing::Ended(Box::new(response)));
                }
            };
            if let Some(response) = self.close(proposal, verb, "lazysql", None).await? {
                return Ok(Standing::Ended(Box::new(response)));
            }
        }
    }

    /// Ends a review without running it, unless it is claimed already. `cause` replaces the usual explanation.
    pub(super) async fn close(
        &self,
        proposal: &Proposal,
        verb: Verb,
        by: &str,
        cause: Option<Error>,
    ) -> Result<Option<Response>> {
        let (gate, proposal) = (self.clone(), proposal.clone());
        let claim = Claim { time: Timestamp::now(), by: by.to_owned(), verb };
        self.to_the_end(async move {
            let Some(_hold) = gate.0.store.claim(&proposal.id, &claim).await? else { return Ok(None) };
            let response = cause.map_or_else(|| response_to(&claim.verb), Response::from);
            Ok(Some(gate.finish(&proposal, &claim, response, None).await))
        })
        .await
    }

    /// Runs work that must not stop halfway, even if its caller goes away.
    pub(super) async fn to_the_end<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Result<T> {
        self.0.tasks.spawn(work).await.map_err(|_| outcome_unknown("lazysql failed while carrying out the decision"))?
    }

    /// Stores and logs how a review ended. What happened is reported truly even if neither works.
    pub(super) async fn finish(
        &self,
        proposal: &Proposal,
        claim: &Claim,
        mut response: Response,
        took: Option<Duration>,
    ) -> Response {
        response.review_id = Some(proposal.id.clone());
        if let Verb::Approve { sql, .. } = &claim.verb
            && *sql != proposal.sql
        {
            let shown = |sql| self.without_secrets(Some(&proposal.target), sql).into_owned();
            response.edit = Some(Edit { original_sql: shown(&proposal.sql), executed_sql: shown(sql) });
        }
        if let (Verb::Approve { sql, .. }, Some(error)) = (&claim.verb, &mut response.error) {
            self.scrub(error, &proposal.target, sql);
        }
        let withheld = proposal.terse_errors.then(|| super::terse::withhold(&mut response)).flatten();
        let response = response.rendered(Format::Json, proposal.limits.response_chars());
        let outcome = Outcome { time: Timestamp::now(), response };
        let stored = self.0.store.finish(&proposal.id, &outcome).await;
        let mut logged = Ok(());
        if !matches!(stored, Ok(false)) {
            let event = self.review_event(Kind::Outcome, outcome.response.status, proposal, Some(claim));
            let event = Event { duration_ms: took.map(milliseconds), withheld, ..event };
            logged = self.0.audit.record(&with_result(event, &outcome.response, proposal.log_results)).await;
        }
        let mut response = outcome.response;
        if let Some(error) = stored.err().or(logged.err()) {
            (self.0.on_warning)(&error.to_string());
            let unrecorded = format!("The record of this is incomplete: {}.", error.message);
            response.note = Some(response.note.map_or(unrecorded.clone(), |note| format!("{note} {unrecorded}")));
            response = response.rendered(Format::Json, proposal.limits.response_chars());
        }
        if let Some(own) = self.0.own_reviews.get(&proposal.id) {
            own.changed.notify_one();
        }
        response
    }
}
