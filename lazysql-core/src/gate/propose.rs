//! Opens a review, and sees it through for a caller that waits.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::watch;

use super::decide::production_warning;
use super::ruling::Allowance;
use super::settle::Standing;
use super::submit::Held;
use super::wait::{OwnReview, Progress};
use super::{Gate, OnWrite, Request};
use crate::audit::Kind;
use crate::config::{Connection, Limits};
use crate::error::Result;
use crate::response::{Response, Status};
use crate::review::{Answer, Decision, Hold, Proposal, Review, ShownStatement, State, Verb};

const ATTENDED_LIFETIME: Duration = Duration::from_secs(10 * 60);
const PROPOSED_LIFETIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);
pub(super) const POLL: Duration = Duration::from_millis(25);

/// An id that is short enough to type, and without letters that look like digits.
pub fn new_id() -> String {
    const LETTERS: &[u8] = b"23456789abcdefghjkmnpqrstuvwxyz";
    (0..8).map(|_| char::from(LETTERS[fastrand::usize(..LETTERS.len())])).collect()
}

impl Gate {
    /// Returns an answer that is already logged.
    pub(super) async fn propose(&self, connection: &Connection, request: &Request, held: Held) -> Result<Response> {
        let proposal = Arc::new(self.draft(connection, request, &held)?);
        let remark = match self.rule_on(&proposal, connection, &held).await? {
            Allowance::Covered(review) => {
                // If it can't be run now it ends with this call, and isn't left for a human to run after a retry.
                let _hold = self.store(&Proposal { attended: true, ..Proposal::clone(&proposal) }).await?;
                let response = self.decide_finally(&review, Decision::Approve, "policy").await?;
                return Ok(self.answer_review(&request.caller, &proposal, response).await);
            }
            Allowance::Review(remark) => remark.map(|remark| remark + " ").unwrap_or_default(),
        };
        if !proposal.attended {
            self.store(&proposal).await?;
            let note = format!(
                "{remark}Nothing has run. Approving is for a human, who runs: {} (never an agent)",
                self.command_for(&proposal)
            );
            let pending = Response { status: Status::PendingReview, note: Some(note), ..Response::default() };
            return Ok(self.answer_review(&request.caller, &proposal, pending).await);
        }
        // Held across the storing, so that twin calls at one moment open one review.
        let opening = self.0.own_reviews.opening.lock().await;
        self.catch_up().await;
        let twin = self.0.own_reviews.open_twin(&proposal);
        let own = match twin.clone() {
            Some(twin) => twin,
            None => {
                let hold = self.store(&proposal).await?;
                let review = self.review_of(proposal.clone(), connection.clone(), &request.sql, held.analysis).await;
                let own = self.0.own_reviews.add(proposal);
                self.0.tasks.spawn(self.clone().supervise(review, own.clone(), hold));
                own
            }
        };
        drop(opening);
        let mut response = self.wait_for(&own, &request.caller, true).await;
        if response.status == Status::PendingReview {
            let is_unshown = request.caller.wait.is_zero() || matches!(*own.progress.borrow(), Progress::NoApprover);
            if request.caller.asks_human && is_unshown {
                return Ok(Response { review_id: Some(own.proposal.id.clone()), ..response });
            }
            response.note = response.note.map(|note| remark + &note);
        }
        if twin.is_some() {
            let joined = "The same write was already open for review, so this call joined it.";
            response.note = Some(response.note.map_or(joined.to_owned(), |note| format!("{joined} {note}")));
        }
        Ok(self.answer_review(&request.caller, &own.proposal, response).await)
    }

    /// The command with which a human decides a review.
    pub fn apply_command(&self, id: &str) -> String {
        format!("{}{} apply {id}", self.0.apply_prefix, self.0.command)
    }

    /// The same, with `sudo` where the review needs that.
    pub fn command_for(&self, proposal: &Proposal) -> String {
        if proposal.hardened {
            // Root runs its own lazysql, never one from the user's folders.
            return format!("sudo {}lazysql apply {}", self.0.apply_prefix, proposal.id);
        }
        self.apply_command(&proposal.id)
    }

    fn draft(&self, connection: &Connection, request: &Request, held: &Held) -> Result<Proposal> {
        let config = self.0.resolver.config()?;
        let attended = request.on_write == OnWrite::Review;
        let lifetime = if attended { ATTENDED_LIFETIME } else { PROPOSED_LIFETIME };
        let created = Timestamp::now();
        let client = request.caller.client.iter().chain(&config.environment.instance_label).cloned();
        let hidden = held.hidden_cause.as_ref().map(|cause| format!("It looks like a read, but {cause}."));
        let superuser = self.0.pools.of(&connection.target).superuser_warning(&connection.target);
        Ok(Proposal {
            id: new_id(),
            created,
            expires: created.checked_add(config.environment.review_timeout.unwrap_or(lifetime)).unwrap_or(created),
            attended,
            source: request.caller.source.to_owned(),
            client: client.reduce(|client, label| format!("{client} ({label})")),
            process: attended.then(|| self.0.grants.process.clone()),
            folder: std::env::current_dir().ok().map(|dir| dir.to_string_lossy().into_owned()),
            connection: connection.name.clone(),
            configured: connection.is_configured,
            hardened: connection.hardened,
            target: connection.target.without_secret(),
            environment: connection.environment.clone(),
            needs_secret: connection.has_password(),
            log_results: connection.log_results,
            terse_errors: connection.terse_errors,
            limits: Limits { max_rows: Some(connection.limits.rows(request.max_rows)), ..connection.limits },
            sql: request.sql.clone(),
            params: request.params.clone(),
            purpose: request.purpose.clone(),
            statements: ShownStatement::all(&held.analysis),
            cautions: hidden.into_iter().chain(superuser).chain(production_warning(connection)).collect(),
            undoes: request.undoes.clone(),
        })
    }

    /// Logs first, so that no review exists which the log doesn't know.
    async fn store(&self, proposal: &Proposal) -> Result<Hold> {
        self.0.audit.record(&self.review_event(Kind::Review, Status::PendingReview, proposal, None)).await?;
        self.0.store.create(proposal).await
    }

    /// Follows a review to its end, wherever it is decided.
    async fn supervise(self, review: Review, own: Arc<OwnReview>, _hold: Hold) {
        let ended = tokio::select! {
            ended = self.follow(&own) => ended,
            error = self.offer(&review, &own.progress) => {
                // The human decided, but that couldn't be carried out, so the requester gets the cause.
                match self.close(&own.proposal, Verb::Withdraw, "lazysql", Some(error)).await {
                    Ok(Some(response)) => Ok(response),
                    _ => self.follow(&own).await,
                }
            }
        };
        own.progress.send_replace(Progress::Ended(Box::new(ended.unwrap_or_else(super::settle::lost_track))));
    }

    /// Presents a review to each approver in turn. It only ever returns why a decision failed.
    async fn offer(&self, review: &Review, progress: &watch::Sender<Progress>) -> crate::Error {
        match self.decide_by_grant(review).await {
            Ok(None) => {}
            Ok(Some(_)) => return std::future::pending().await,
            Err(error) => return error,
        }
        let mut is_deferred = false;
        for approver in self.0.approvers.iter().filter(|_| !review.connection.hardened) {
            match approver.present(review).await {
                Answer::Unavailable => continue,
                Answer::Deferred => {}
                Answer::Decided(decision) => {
                    if let Err(error) = self.decide(review, decision).await {
                        return error;
                    }
                }
            }
            is_deferred = true;
            break;
        }
        if !is_deferred && !self.0.store.is_watched().await {
            progress.send_if_modified(|progress| progress.advance(Progress::NoApprover));
        }
        std::future::pending().await
    }

    async fn follow(&self, own: &OwnReview) -> Result<Response> {
        let mut is_withdrawing = false;
        loop {
            match self.settle(&own.proposal).await? {
                Standing::Ended(response) => return Ok(*response),
                Standing::Running if self.0.closing.is_cancelled() => {
                    // The write goes on without this caller, in whichever task or process has claimed it.
                    return Ok(Response { status: Status::Running, ..Response::default() });
                }
                Standing::Running => {
                    // A rejection holds its claim for a moment too.
                    let is_known = matches!(*own.progress.borrow(), Progress::Running);
                    if !is_known && self.0.store.load(&own.proposal.id).await?.state() == State::Running {
                        own.progress.send_if_modified(|progress| progress.advance(Progress::Running));
                    }
                }
                Standing::Pending => {}
            }
            tokio::select! {
                () = tokio::time::sleep(POLL) => continue,
                () = own.changed.notified() => continue,
                () = own.withdraw.cancelled(), if !is_withdrawing => {}
                () = self.0.closing.cancelled(), if !is_withdrawing => {}
            }
            is_withdrawing = true;
            self.close(&own.proposal, Verb::Withdraw, "requester", None).await?;
        }
    }
}
