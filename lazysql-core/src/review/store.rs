//! What the gate needs from a store of reviews.

use async_trait::async_trait;
use jiff::Timestamp;

use super::{Claim, Outcome, Proposal, Record};
use crate::error::Result;
use crate::undo::UndoData;

/// A sign of life that others can see until it is dropped, or until its process dies.
pub type Hold = Box<dyn Send + Sync>;

/// How far a review has come, as far as can be told without reading it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Stage {
    /// Unclaimed, and its requester's hold is alive.
    Awaited,
    /// Unclaimed, with no hold.
    Unattended,
    /// Claimed, and the claimant's hold is alive.
    Running,
    /// Claimed, but the claimant died before it stored an outcome.
    Abandoned,
    /// It has an outcome.
    Ended,
}

/// Keeps reviews for any number of processes. Every write is durable, whole, and made once.
#[async_trait]
pub trait ReviewStore: Send + Sync {
    /// Stores a new review.
    async fn create(&self, proposal: &Proposal) -> Result<Hold>;

    /// Stores the decision, unless there is one already. Of all who race, exactly one gets a hold.
    async fn claim(&self, id: &str, claim: &Claim) -> Result<Option<Hold>>;

    /// Stores the outcome, and says whether it was the first.
    async fn finish(&self, id: &str, outcome: &Outcome) -> Result<bool>;

    /// How far a review has come. It is polled, so it must be quick.
    async fn stage(&self, id: &str) -> Result<Stage>;

    /// Reads a review.
    async fn load(&self, id: &str) -> Result<Record>;

    /// The ids of all reviews, or of those that changed since a moment.
    async fn ids(&self, changed_since: Option<Timestamp>) -> Result<Vec<String>>;

    /// Keeps what the undo of a running write needs, where only its owner can read it. COMMIT waits for this.
    ///
    /// The store may delete it after [`KEPT_DAYS`](crate::undo::KEPT_DAYS).
    async fn keep_undo(&self, id: &str, data: &UndoData) -> Result<()>;

    /// What was kept for a write, if anything still is.
    async fn undo_data(&self, id: &str) -> Result<Option<UndoData>>;

    /// Announces that a human is waiting for new reviews.
    async fn watch(&self) -> Result<Hold>;

    /// Whether anyone holds a [`ReviewStore::watch`].
    async fn is_watched(&self) -> bool;
}
