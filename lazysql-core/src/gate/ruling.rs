//! Holds a write to its connection's rules.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use super::Gate;
use super::pool::Lease;
use super::read::Job;
use super::submit::Held;
use crate::classify::{Reason, grounds};
use crate::config::Connection;
use crate::error::{Code, Error, Result};
use crate::policy::{self, Cap, Footprint, Harm};
use crate::response::Response;
use crate::review::{Decision, Proposal, Review, Verb};

/// What stands in for a human's approval, and what it holds the write to.
#[derive(Debug, Clone, Default)]
pub(crate) struct Ruling {
    /// Why no human is asked, for the requester.
    pub explanation: Option<String>,
    pub cap: Option<Cap>,
    /// The cap of the allow rules that approve it.
    allowed_rows: Option<u64>,
}

/// What the policy makes of a write that it doesn't refuse.
pub(super) enum Allowance {
    /// It needs no human.
    Covered(Box<Review>),
    /// It needs one, and this is why no allow rule covers it, if there are any.
    Review(Option<String>),
}

impl Review {
    /// Fails if only `sudo lazysql apply` can approve it, so that a human isn't asked in vain.
    pub fn check_approvable(&self) -> Result<()> {
        self.gate.check_not_hardened(&self.connection, &self.gate.apply_command(&self.proposal.id))
    }

    /// The same review, to be approved without a human.
    pub(super) fn explained(&self, explanation: String) -> Self {
        Self { ruling: Ruling { explanation: Some(explanation), ..self.ruling.clone() }, ..self.clone() }
    }

    /// Says in the requester's answer what approved the write, if no human did.
    pub(super) fn explain(&self, response: Response) -> Response {
        let note = self.ruling.explanation.iter().cloned().chain(response.note).reduce(|a, b| format!("{a} {b}"));
        Response { note, ..response }
    }

    /// Why it needs a review, other than that it changes data. No rule or grant stands in for a human on that.
    pub(super) fn further_reason(&self) -> Option<&Reason> {
        let mut reasons = self.analysis.statements.iter().flat_map(|statement| &statement.reasons);
        reasons.find(|reason| reason.code != grounds::CHANGES_DATA.code)
    }

    pub(crate) fn harm(&self) -> Harm {
        let grammar = self.gate.0.registry.driver(self.target()).ok().and_then(|driver| driver.dialect().grammar());
        policy::harm(grammar, &self.sql, &self.analysis)
    }
}

impl Gate {
    /// Like [`Gate::decide`], where nobody can be asked again: a decision that can't be carried out ends the review,
    /// and the requester gets the cause. `by` goes into the log.
    pub async fn decide_finally(&self, review: &Review, decision: Decision, by: &str) -> Result<Response> {
        match self.carry_out(review, decision, by).await {
            Err(error) => {
                self.close(&review.proposal, Verb::Withdraw, "lazysql", Some(error.clone())).await?.ok_or(error)
            }
            decided => decided,
        }
    }

    /// The login here couldn't write anyway, and trying would use the review up.
    pub(super) fn check_not_hardened(&self, connection: &Connection, command: &str) -> Result<()> {
        if !connection.hardened {
            return Ok(());
        }
        Err(Error::new(
            Code::NeedsReview,
            format!("`{}` is hardened: only root has its writing login", connection.name),
        )
        .help(format!("nothing ran; the user must run `sudo {command}`, and an agent must not")))
    }

    /// Refuses a write that the rules of `connection` deny. The review that comes back is held to their cap.
    pub(super) async fn restricted(&self, review: &Review, connection: &Connection) -> Result<Review> {
        if connection.rules.is_empty() && review.ruling.allowed_rows.is_none() {
            return Ok(review.clone());
        }
        restrict(review, connection, &self.footprint(review, connection).await?).await
    }

    /// Judges a new write by all of its connection's rules.
    pub(super) async fn rule_on(
        &self,
        proposal: &Arc<Proposal>,
        connection: &Connection,
        held: &Held,
    ) -> Result<Allowance> {
        if connection.rules.is_empty() && !held.is_allowed_by_policy {
            return Ok(Allowance::Review(None));
        }
        // Looking for a repeat reads every recent review, and no human sees this one.
        let review =
            &self.review_with(None, proposal.clone(), connection.clone(), &proposal.sql, held.analysis.clone());
        let footprint =
            if connection.rules.is_empty() { Footprint::default() } else { self.footprint(review, connection).await? };
        restrict(review, connection, &footprint).await?;
        if connection.hardened {
            return Ok(Allowance::Review(None));
        }
        if held.is_allowed_by_policy && review.name_to_type().await.is_none() {
            return Ok(Allowance::Covered(review.explained("Approved by the policy.".into()).into()));
        }
        if connection.rules.allow.is_empty() || !self.0.policy.heeds_allow_rules() || held.hidden_cause.is_some() {
            return Ok(Allowance::Review(None));
        }
        let covered = async {
            let rules = connection.rules.allowance(&footprint)?;
            if let Some(reason) = review.further_reason() {
                return Err(reason.message.clone());
            }
            if review.name_to_type().await.is_some() {
                return Err("it is destructive, and this is a production database".to_owned());
            }
            let allowed_rows = rules.iter().filter_map(|rule| rule.max_affected_rows).min();
            if let Some(most) = allowed_rows {
                let cap = Cap::new(most, &footprint, &review.analysis, review.impact().await);
                cap.map_err(|why| format!("the rule ends at {most} rows, and {why}"))?;
            }
            let rules: Vec<_> = rules.iter().map(ToString::to_string).collect();
            let explanation =
                format!("Approved by the policy of `{}`, which allows {}.", connection.name, rules.join("; "));
            Ok(Review { ruling: Ruling { explanation: Some(explanation), cap: None, allowed_rows }, ..review.clone() })
        };
        Ok(match covered.await {
            Ok(review) => Allowance::Covered(review.into()),
            Err(why) => Allowance::Review(Some(format!("No allow rule covers this write: {why}."))),
        })
    }

    pub(super) async fn footprint(&self, review: &Review, rules: &Connection) -> Result<Footprint> {
        self.reading(&review.connection, &CancellationToken::new(), Trace { review, rules }).await
    }
}

async fn restrict(review: &Review, connection: &Connection, footprint: &Footprint) -> Result<Review> {
    let refusal = |why: String| {
        Error::new(Code::PolicyDenied, format!("the policy of `{}` refuses this: {why}", connection.name))
            .help("nothing ran; don't look for a way around it: only the user can change the policy")
    };
    if let Some(why) = connection.rules.denial(footprint) {
        return Err(refusal(why));
    }
    let mut review = review.clone();
    if let Some(most) = connection.rules.max_affected_rows.into_iter().chain(review.ruling.allowed_rows).min() {
        let cap = Cap::new(most, footprint, &review.analysis, review.impact().await);
        review.ruling.cap = Some(cap.map_err(|why| refusal(format!("it allows {most} rows a write, and {why}")))?);
    }
    Ok(review)
}

struct Trace<'a> {
    review: &'a Review,
    rules: &'a Connection,
}

impl Job for Trace<'_> {
    type Output = Footprint;

    async fn run(&mut self, lease: &mut Lease) -> Result<Footprint> {
        let review = self.review;
        let dialect = review.gate.0.registry.driver(review.target())?.dialect();
        policy::footprint(dialect, (&review.sql, &review.analysis), &self.rules.rules, lease.session()?).await
    }
}
