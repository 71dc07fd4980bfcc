//! A reviewer's leave for one agent's undoable writes. It lives in this gate's memory, and nowhere else.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use parking_lot::{Mutex, MutexGuard};
use serde::Serialize;

use super::Gate;
use super::decide::user_name;
use crate::audit::{Event, Kind};
use crate::driver::Target;
use crate::error::{Code, Error, Result};
use crate::policy::Harm;
use crate::response::{Response, Status};
use crate::review::{Decision, Review};

/// How long a [`Grant`] lasts.
pub const GRANT_LIFETIME: Duration = Duration::from_secs(15 * 60);

/// Leave for one agent's undoable writes on one connection.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Grant {
    /// The id of the review at which it was given.
    pub id: String,
    /// What the agent calls itself. That is for display: a grant belongs to the process that serves the agent.
    pub client: Option<String>,
    /// The connection's name.
    pub connection: String,
    /// When it ends.
    pub until: Timestamp,
    /// How many writes it has approved.
    pub uses: u64,
    #[serde(skip)]
    holder: Holder,
    /// The wall clock can be set back, and this one stops while the machine sleeps, so both count.
    #[serde(skip)]
    began: Instant,
}

/// Who may write where.
#[derive(Debug, Clone, PartialEq, Eq)]
struct Holder {
    process: String,
    client: Option<String>,
    connection: String,
    target: Target,
}

pub(super) struct Grants {
    /// Marks this gate's own requests. No argument of any call can set it.
    pub(super) process: String,
    given: Mutex<Vec<Grant>>,
}

impl Default for Grants {
    fn default() -> Self {
        Self { process: format!("{:032x}", fastrand::u128(..)), given: Mutex::default() }
    }
}

impl Grants {
    fn live(&self) -> MutexGuard<'_, Vec<Grant>> {
        let mut given = self.given.lock();
        given.retain(|grant| grant.is_live(Timestamp::now(), Instant::now()));
        given
    }
}

impl Grant {
    fn is_live(&self, time: Timestamp, instant: Instant) -> bool {
        time < self.until && instant.duration_since(self.began) < GRANT_LIFETIME
    }
}

impl Review {
    /// Whether a grant could cover this write: it only changes rows and can be undone, its connection isn't `prod`, and its requester is a
    /// process that is still waiting.
    pub async fn is_grantable(&self) -> bool {
        self.holder().await.is_some()
    }

    /// Lets this agent's further undoable writes on this connection run for 15 minutes, as long as this gate is
    /// asked through [`Gate::decide_by_grant`]. This review still needs its own decision.
    pub async fn grant(&self) -> Result<Grant> {
        let holder = self.holder().await.ok_or_else(|| {
            Error::new(Code::InvalidArgument, "no grant can cover this write")
                .help("a grant is for a running agent's undoable writes, on a connection that isn't prod")
        })?;
        let grant = Grant {
            id: self.proposal.id.clone(),
            client: holder.client.clone(),
            connection: holder.connection.clone(),
            until: Timestamp::now() + GRANT_LIFETIME,
            uses: 0,
            holder,
            began: Instant::now(),
        };
        self.gate.log_grant(&grant, Status::Ok, &format!("allowed undoable writes until {:.0}", grant.until)).await?;
        let mut given = self.gate.0.grants.live();
        given.retain(|earlier| earlier.holder != grant.holder);
        given.push(grant.clone());
        Ok(grant)
    }

    async fn holder(&self) -> Option<Holder> {
        let proposal = &self.proposal;
        let process = proposal.process.clone().filter(|_| proposal.attended)?;
        if self.connection.is_production()
            || self.connection.hardened
            || self.terms().without_undo
            || self.harm() == Harm::Unknown
            || self.further_reason().is_some()
        {
            return None;
        }
        let impact = self.impact().await;
        if !(impact.undoable && impact.guarded)
            || self.gate.footprint(self, &self.connection).await.ok()?.lasting().is_some()
        {
            return None;
        }
        let (client, connection, target) =
            (proposal.client.clone(), proposal.connection.clone(), proposal.target.clone());
        Some(Holder { process, client, connection, target })
    }
}

impl Gate {
    /// The grants in force.
    pub fn grants(&self) -> Vec<Grant> {
        self.0.grants.live().clone()
    }

    /// Ends a grant now, and says whether it was in force.
    pub async fn end_grant(&self, id: &str) -> bool {
        let ended = self.0.grants.live().extract_if(.., |grant| grant.id == id).next();
        let Some(grant) = ended else { return false };
        if let Err(error) =
            self.log_grant(&grant, Status::Withdrawn, &format!("ended after {} write(s)", grant.uses)).await
        {
            (self.0.on_warning)(&error.to_string());
        }
        true
    }

    /// Approves and runs a review if a grant covers it. `None` if it needs a human.
    ///
    /// The gate does this by itself for its own callers. Call it for the reviews of other processes.
    pub async fn decide_by_grant(&self, review: &Review) -> Result<Option<Response>> {
        let is_candidate = |grant: &Grant| Some(&grant.holder.process) == review.proposal.process.as_ref();
        if !self.0.grants.live().iter().any(is_candidate) || self.connection_of(&review.proposal)?.is_production() {
            return Ok(None);
        }
        let holder = review.holder().await;
        let found = self.0.grants.live().iter_mut().find(|grant| Some(&grant.holder) == holder.as_ref()).map(|grant| {
            grant.uses += 1;
            grant.clone()
        });
        let Some(Grant { id, until, .. }) = found else { return Ok(None) };
        let review = review.explained(format!("Approved by the user's grant for undoable writes, until {until:.0}."));
        self.carry_out(&review, Decision::Approve, &format!("grant {id} of {}", user_name())).await.map(Some)
    }

    async fn log_grant(&self, grant: &Grant, status: Status, what: &str) -> Result<()> {
        let event = Event {
            client: grant.client.as_deref().map(Into::into),
            connection: Some(grant.connection.as_str().into()),
            target: Some(grant.holder.target.to_string()),
            review_id: Some(grant.id.as_str().into()),
            decided_by: Some(user_name().into()),
            purpose: Some(what.into()),
            ..Event::new(Kind::Grant, status, "reviewer")
        };
        self.0.audit.record(&event).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::driver::Address;

    #[test]
    fn a_grant_ends_after_15_minutes_on_either_clock() {
        let (time, began) = (Timestamp::now(), Instant::now());
        let target = Target::new("sqlite", Address::File("/a.db".into()));
        let holder = Holder { process: "p".into(), client: None, connection: "a".into(), target };
        let until = time + GRANT_LIFETIME;
        let grant = Grant { id: "x".into(), client: None, connection: "a".into(), until, uses: 0, holder, began };
        let almost = Duration::from_secs(899);
        assert!(grant.is_live(time + almost, began + almost));
        assert!(!grant.is_live(time + Duration::from_secs(900), began));
        assert!(!grant.is_live(time, began + Duration::from_secs(900)));
    }
}
