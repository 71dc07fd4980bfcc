//! How a review reaches a human, and how the decision comes back.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use async_trait::async_trait;
use tokio_util::sync::CancellationToken;

use super::{Proposal, ShownStatement};
use crate::classify::Analysis;
use crate::config::Connection;
use crate::driver::Target;
use crate::error::Result;
use crate::gate::Gate;

/// A way to ask a human.
#[async_trait]
pub trait Approver: Send + Sync {
    /// Shows the review and waits. The future is dropped if the review ends in another way first.
    async fn present(&self, review: &Review) -> Answer;

    /// Shows the human their connections, with any request to change them. Says whether it could.
    async fn show_connections(&self, _gate: &Gate) -> bool {
        false
    }
}

/// What came of presenting a review.
pub enum Answer {
    /// The human decided, and the gate that presented it carries that out.
    Decided(Decision),
    /// A human will decide it elsewhere, so the caller should wait.
    Deferred,
    /// Nobody can be reached this way. The next approver is tried.
    Unavailable,
}

/// A human's decision.
pub enum Decision {
    /// Run the review as it was shown.
    Approve,
    /// Run this edit of it, from [`Review::edit`], as it was shown.
    ApproveEdit(Box<Review>),
    /// Run nothing, and give the requester this reason.
    Reject(Option<String>),
}

/// A pending write, analysed by the process that would run it.
///
/// An approval runs exactly the SQL, parameters and target in this value, whatever happens to the store meanwhile.
#[derive(Clone)]
pub struct Review {
    pub(crate) gate: Gate,
    pub(crate) proposal: Arc<Proposal>,
    pub(crate) connection: Connection,
    pub(crate) sql: Arc<str>,
    pub(crate) analysis: Arc<Analysis>,
    pub(crate) cautions: Vec<String>,
    pub(crate) ruling: crate::gate::Ruling,
    pub(crate) is_confirmed: Arc<std::sync::atomic::AtomicBool>,
    pub(crate) stop: CancellationToken,
    pub(crate) running_statement: Arc<AtomicUsize>,
    pub(crate) evidence: Arc<super::evidence::Evidence>,
}

impl Review {
    /// What was asked for, by whom and why.
    pub fn proposal(&self) -> &Proposal {
        &self.proposal
    }

    /// The database that it would change.
    pub fn target(&self) -> &Target {
        &self.proposal.target
    }

    /// The gate that would run it.
    pub fn gate(&self) -> &Gate {
        &self.gate
    }

    /// What the connection says that the database is for, such as `staging`.
    pub fn environment(&self) -> Option<&str> {
        self.connection.environment.as_deref()
    }

    /// Whether that is production.
    pub fn is_production(&self) -> bool {
        self.connection.is_production()
    }

    /// The number of the statement that is running, from 1. It is 0 before the first.
    pub fn running_statement(&self) -> usize {
        self.running_statement.load(Ordering::Relaxed)
    }

    /// The SQL that an approval runs.
    pub fn sql(&self) -> &str {
        &self.sql
    }

    /// Its statements, with their warnings.
    pub fn statements(&self) -> Vec<ShownStatement> {
        ShownStatement::all(&self.analysis)
    }

    /// What the reviewer should know beyond any one statement.
    pub fn cautions(&self) -> &[String] {
        &self.cautions
    }

    /// The same review with other SQL, analysed afresh. It fails if the gate would refuse that SQL.
    pub async fn edit(&self, sql: &str) -> Result<Self> {
        let review = self.gate.examine(self.proposal.clone(), self.connection.clone(), sql).await?;
        Ok(Self { stop: self.stop.clone(), ..review })
    }

    /// Stops the approved write while it runs, and rolls back what can be.
    pub fn cancel(&self) {
        self.stop.cancel();
    }
}
