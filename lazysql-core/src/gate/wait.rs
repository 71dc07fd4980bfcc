//! The reviews that this process's callers wait for.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;
use tokio::sync::{Notify, watch};
use tokio_util::sync::CancellationToken;

use super::propose::POLL;
use super::settle::Standing;
use super::{Caller, Gate};
use crate::error::{Code, Error, Result};
use crate::response::{Finished, Response, Status};
use crate::review::{Proposal, Stage};
use crate::text;

/// More outcomes than this wait for a later answer, so that they can't crowd out its rows.
const MAX_FINISHED_PER_ANSWER: usize = 10;

pub(super) enum Progress {
    Offered,
    NoApprover,
    Running,
    Ended(Box<Response>),
}

impl Progress {
    /// Moves on to `next`, unless it is there or further already.
    pub(super) fn advance(&mut self, next: Self) -> bool {
        let is_ahead = matches!((&*self, &next), (Self::Offered, _) | (Self::NoApprover, Self::Running));
        if is_ahead {
            *self = next;
        }
        is_ahead
    }
}

pub(super) struct OwnReview {
    pub(super) proposal: Arc<Proposal>,
    pub(super) progress: watch::Sender<Progress>,
    pub(super) withdraw: CancellationToken,
    /// Spares the wait for the next poll when this process has ended the review itself.
    pub(super) changed: Notify,
    waiting_calls: AtomicUsize,
}

impl OwnReview {
    fn has_ended(&self) -> bool {
        matches!(*self.progress.borrow(), Progress::Ended(_))
    }
}

/// A review stays here until its outcome has been reported.
#[derive(Default)]
pub(super) struct OwnReviews {
    pub(super) opening: tokio::sync::Mutex<()>,
    reviews: Mutex<Vec<Arc<OwnReview>>>,
}

impl OwnReviews {
    pub(super) fn add(&self, proposal: Arc<Proposal>) -> Arc<OwnReview> {
        let own = Arc::new(OwnReview {
            proposal,
            progress: watch::Sender::new(Progress::Offered),
            withdraw: CancellationToken::new(),
            changed: Notify::new(),
            waiting_calls: AtomicUsize::new(0),
        });
        self.reviews.lock().push(own.clone());
        own
    }

    pub(super) fn get(&self, id: &str) -> Option<Arc<OwnReview>> {
        self.reviews.lock().iter().find(|own| own.proposal.id == id).cloned()
    }

    pub(super) fn open_twin(&self, new: &Proposal) -> Option<Arc<OwnReview>> {
        let is_open_twin = |own: &&Arc<OwnReview>| {
            let old = &own.proposal;
            let is_open = !own.has_ended() && !own.withdraw.is_cancelled();
            is_open && old.target == new.target && old.params == new.params && old.sql.trim() == new.sql.trim()
        };
        self.reviews.lock().iter().find(is_open_twin).cloned()
    }

    /// Hands over the outcomes that no call is waiting for, other than the one now being answered.
    pub(super) fn take_finished(&self, answering: Option<&str>) -> Vec<Finished> {
        let mut finished = Vec::new();
        self.reviews.lock().retain(|own| {
            let Progress::Ended(response) = &*own.progress.borrow() else { return true };
            let is_spoken_for = own.waiting_calls.load(Ordering::Relaxed) > 0 || answering == Some(&own.proposal.id);
            if is_spoken_for || finished.len() == MAX_FINISHED_PER_ANSWER {
                return true;
            }
            let message = response.reason.as_ref().or(response.error.as_ref().map(|error| &error.message));
            finished.push(Finished {
                review_id: own.proposal.id.clone(),
                status: response.status,
                rows_affected: response.rows_affected,
                message: message.map(|message| text::excerpt(message, 300).into_owned()),
                edited: response.edit.is_some(),
            });
            false
        });
        finished
    }

    fn forget(&self, id: &str) {
        self.reviews.lock().retain(|own| own.proposal.id != id);
    }
}

/// Withdraws a review when the last call that waits for it is cancelled or dropped.
struct Waiting<'a> {
    own: &'a OwnReview,
    is_answered: bool,
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        if self.own.waiting_calls.fetch_sub(1, Ordering::Relaxed) == 1 && !self.is_answered {
            self.own.withdraw.cancel();
        }
    }
}

impl Gate {
    /// Waits for a review to end, for as long as `caller` allows, and says how it stands.
    ///
    /// A caller that repeats its `sql` must repeat the review's, so that it can't take one write's outcome for another's.
    pub async fn resume(&self, id: &str, sql: Option<&str>, caller: Caller) -> Response {
        let _running = self.0.tasks.token();
        let waited = async {
            self.catch_up().await;
            let own = self.0.own_reviews.get(id);
            let proposal = match &own {
                Some(own) => own.proposal.clone(),
                None => Arc::new(self.0.store.load(id).await?.proposal),
            };
            if sql.is_some_and(|sql| sql.trim() != proposal.sql.trim()) {
                return Err(Error::new(Code::InvalidArgument, format!("review {id} is for other SQL"))
                    .help("send reviewId alone to wait for it, or sql alone to ask for a new write"));
            }
            let response = match &own {
                Some(own) => self.wait_for(own, &caller, false).await,
                None => self.wait_for_other(&proposal, &caller).await?,
            };
            Ok((proposal, response))
        };
        match waited.await {
            Ok((proposal, response)) => self.answer_review(&caller, &proposal, response).await,
            Err(error) => self.refuse(caller, error).await,
        }
    }

    /// Learns of outcomes that were stored since the last poll, so that no call acts on stale news.
    pub(super) async fn catch_up(&self) {
        let open: Vec<_> = self.0.own_reviews.reviews.lock().iter().filter(|own| !own.has_ended()).cloned().collect();
        for own in open {
            if self.0.store.stage(&own.proposal.id).await == Ok(Stage::Ended) {
                own.changed.notify_one();
                let _ = own.progress.subscribe().wait_for(|progress| matches!(progress, Progress::Ended(_))).await;
            }
        }
    }

    pub(super) async fn wait_for(&self, own: &OwnReview, caller: &Caller, is_first_answer: bool) -> Response {
        own.waiting_calls.fetch_add(1, Ordering::Relaxed);
        let mut waiting = Waiting { own, is_answered: false };
        let mut progress = own.progress.subscribe();
        let is_due = |progress: &Progress| match progress {
            Progress::Ended(_) => true,
            Progress::NoApprover => is_first_answer,
            Progress::Offered | Progress::Running => false,
        };
        let waited = caller.cancel.run_until_cancelled(tokio::time::timeout(caller.wait, progress.wait_for(is_due)));
        waiting.is_answered = waited.await.is_some();
        match &*own.progress.borrow() {
            Progress::Ended(response) if waiting.is_answered => {
                self.0.own_reviews.forget(&own.proposal.id);
                (**response).clone()
            }
            Progress::Running => still_running(),
            progress => self.still_pending(&own.proposal, matches!(progress, Progress::Offered)),
        }
    }

    /// A review from another process, or one that was already reported. Its rows are for those who may use its target.
    async fn wait_for_other(&self, proposal: &Proposal, caller: &Caller) -> Result<Response> {
        let id = &proposal.id;
        if !self.0.direct_targets && !self.connections()?.iter().any(|c| c.target.without_secret() == proposal.target) {
            let cause = format!("review {id} is for a connection that this server doesn't offer");
            return Err(Error::new(Code::ConnectionNotAllowed, cause).help("ask the user for its outcome"));
        }
        let began = std::time::Instant::now();
        loop {
            let is_due =
                began.elapsed() >= caller.wait || caller.cancel.is_cancelled() || self.0.closing.is_cancelled();
            match self.settle(proposal).await? {
                Standing::Ended(response) => return Ok(*response),
                Standing::Running if is_due => return Ok(still_running()),
                Standing::Pending if is_due => return Ok(self.still_pending(proposal, false)),
                Standing::Running | Standing::Pending => tokio::time::sleep(POLL).await,
            }
        }
    }

    fn still_pending(&self, proposal: &Proposal, is_shown: bool) -> Response {
        let how = if is_shown {
            "The user has been asked, and can also run"
        } else {
            "No window is open: tell the user to run"
        };
        let note = format!(
            "Nothing has run. {how} `{}` in a terminal; approving is for the human, never for you. \
             Call execute_sql again now with only this reviewId, to wait for the outcome.",
            self.command_for(proposal)
        );
        Response { status: Status::PendingReview, note: Some(note), ..Response::default() }
    }
}

fn still_running() -> Response {
    let note = "It is approved and running. Don't send it again: call execute_sql with only this reviewId.";
    Response { status: Status::Running, note: Some(note.to_owned()), ..Response::default() }
}
