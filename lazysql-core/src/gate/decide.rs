//! The reviewer's side: opening a stored review, and carrying out the decision.

use std::sync::Arc;
use std::time::Instant;

use jiff::{SignedDuration, Timestamp};
use tokio_util::sync::CancellationToken;

use super::Gate;
use super::pool::Lease;
use super::read::Job;
use super::submit::why_not_a_read;
use crate::audit::Kind;
use crate::classify::{Analysis, Effect};
use crate::config::{Connection, PasswordSource};
use crate::driver::{Access, Secret};
use crate::error::{Code, Error, Result};
use crate::policy::{self, Verdict};
use crate::response::{Response, Status};
use crate::review::{Claim, Decision, Proposal, Review, State, Verb};
use crate::text;

/// For how long an applied write makes its twin suspect.
const REPEAT_WINDOW: SignedDuration = SignedDuration::from_mins(15);

/// The caution of every review on a production database. A page with a banner of its own can leave it out.
pub const PRODUCTION_CAUTION: &str = "*** THIS IS A PRODUCTION DATABASE ***";

impl Gate {
    /// Makes a pending review ready to show and decide. Nothing stored is trusted: the SQL is analysed again.
    ///
    /// It fails with [`Code::SecretNeeded`] if this gate has no password for the target. Ask the human for it, and
    /// call again.
    pub async fn open_review(&self, id: &str, secret: Option<Secret>) -> Result<Review> {
        let proposal = self.pending(id).await?;
        let connection = self.reachable(&proposal, secret)?;
        let sql = proposal.sql.clone();
        self.examine(Arc::new(proposal), connection, &sql).await
    }

    /// Carries out a human's decision, and returns what the requester is told.
    ///
    /// On an error nothing ran, and the review is as it was. The write goes on if this future is dropped.
    pub async fn decide(&self, review: &Review, decision: Decision) -> Result<Response> {
        self.carry_out(review, decision, &user_name()).await
    }

    /// Rejects a pending review. No database is touched.
    pub async fn reject(&self, id: &str, reason: Option<String>) -> Result<Response> {
        let proposal = self.pending(id).await?;
        let reason = reason.filter(|reason| !reason.trim().is_empty());
        match self.close(&proposal, Verb::Reject { reason }, &user_name(), None).await? {
            Some(response) => Ok(response),
            None => Err(self.record(id).await?.already_decided()),
        }
    }

    pub(super) async fn carry_out(&self, review: &Review, decision: Decision, by: &str) -> Result<Response> {
        let approved = match decision {
            Decision::Reject(reason) => return self.reject(&review.proposal.id, reason).await,
            Decision::Approve => review.clone(),
            Decision::ApproveEdit(edit) if Arc::ptr_eq(&edit.proposal, &review.proposal) => *edit,
            Decision::ApproveEdit(_) => {
                return Err(Error::new(Code::InvalidArgument, "that is an edit of another review"));
            }
        };
        let (gate, by) = (self.clone(), by.to_owned());
        self.to_the_end(async move { gate.approve(&approved, by).await }).await
    }

    async fn approve(&self, review: &Review, by: String) -> Result<Response> {
        let proposal = &*review.proposal;
        // Whatever can fail harmlessly comes before the claim, so that it doesn't use up the review.
        let current = self.connection_of(proposal)?;
        self.admit(&current, &review.analysis)?;
        self.check_databases(&current, &review.sql)?;
        self.check_not_hardened(&current, &self.apply_command(&proposal.id))?;
        let was_shown = review.has_preview();
        let review = &self.restricted(review, &current).await?;
        review.check_confirmed(&current).await?;
        let (preview, terms) = (self.evidence(review, was_shown).await?, review.terms());
        let session = self.connect(&review.connection, Access::Write).await?;
        self.pending(&proposal.id).await?;
        let verb = Verb::Approve {
            sql: review.sql.to_string(),
            params: proposal.params.clone(),
            target: Box::new(proposal.target.clone()),
            statements: review.statements(),
            cautions: review.cautions.clone(),
            impact: Some(Box::new(preview.impact.clone())),
            terms,
        };
        let claim = Claim { time: Timestamp::now(), by, verb };
        let Some(_hold) = self.0.store.claim(&proposal.id, &claim).await? else {
            return Err(self.record(&proposal.id).await?.already_decided());
        };
        let began = Instant::now();
        let intent = self.review_event(Kind::Intent, Status::Running, proposal, Some(&claim));
        let mut response = match self.0.audit.record(&intent).await {
            Ok(()) => super::write::run(session, review, preview, terms).await,
            Err(error) => Response { note: Some("Nothing ran: no write runs unlogged.".into()), ..error.into() },
        };
        self.0.pools.of(&review.connection.target).facts.clear();
        if let Some(error) = &mut response.error {
            self.advise(&review.connection, &review.stop, &review.sql, error).await;
        }
        let (log_results, terse_errors) =
            (proposal.log_results && current.log_results, proposal.terse_errors || current.terse_errors);
        let proposal = &Proposal { log_results, terse_errors, ..proposal.clone() };
        Ok(self.finish(proposal, &claim, review.explain(response), Some(began.elapsed())).await)
    }

    /// Analyses and vets `sql` as the text of a review.
    pub(crate) async fn examine(&self, proposal: Arc<Proposal>, connection: Connection, sql: &str) -> Result<Review> {
        if proposal.undoes.is_some() && sql != proposal.sql {
            return Err(Error::new(Code::InvalidArgument, "an undo can't be edited")
                .help("reject it, and propose your own SQL as a new write"));
        }
        let analysis = self.analyze(&connection, sql, &proposal.params)?;
        let job = Examine { gate: self, connection: &connection, sql, analysis };
        let analysis = self.reading(&connection, &CancellationToken::new(), job).await?;
        self.admit(&connection, &analysis)?;
        let review = self.review_of(proposal, connection, sql, analysis).await;
        self.restricted(&review, &review.connection).await
    }

    /// A review for a human, who is warned of a repeat.
    pub(super) async fn review_of(
        &self,
        proposal: Arc<Proposal>,
        connection: Connection,
        sql: &str,
        analysis: Analysis,
    ) -> Review {
        let repeat = self.repeat_warning(&proposal, sql).await;
        self.review_with(repeat, proposal, connection, sql, analysis)
    }

    pub(super) fn review_with(
        &self,
        repeat: Option<String>,
        proposal: Arc<Proposal>,
        connection: Connection,
        sql: &str,
        analysis: Analysis,
    ) -> Review {
        let mut cautions = if sql == proposal.sql { proposal.cautions.clone() } else { Vec::new() };
        let superuser = self.0.pools.of(&connection.target).superuser_warning(&connection.target);
        cautions.extend(superuser.filter(|warning| !cautions.contains(warning)));
        // It goes last, next to the question.
        let production = production_warning(&connection);
        cautions.retain(|caution| Some(caution) != production.as_ref());
        cautions.extend(repeat);
        cautions.extend(production);
        let (sql, analysis, stop) = (sql.into(), Arc::new(analysis), CancellationToken::new());
        let (evidence, ruling, is_confirmed) = Default::default();
        Review {
            running_statement: Arc::default(),
            gate: self.clone(),
            proposal,
            connection,
            sql,
            analysis,
            cautions,
            ruling,
            is_confirmed,
            stop,
            evidence,
        }
    }

    /// The warning for a write whose twin has just run, or may have.
    pub async fn repeat_warning(&self, proposal: &Proposal, sql: &str) -> Option<String> {
        let since = Timestamp::now() - REPEAT_WINDOW;
        for id in self.0.store.ids(Some(since)).await.ok()?.iter().filter(|id| **id != proposal.id) {
            let Ok(other) = self.0.store.load(id).await else { continue };
            let is_twin = [other.sql(), &other.proposal.sql].iter().any(|text| text.trim() == sql.trim())
                && (&other.proposal.target, &other.proposal.params) == (&proposal.target, &proposal.params);
            let state = other.state();
            if is_twin && matches!(state, State::Running | State::Applied | State::Partial | State::Unknown) {
                let state = text::name_of(&state);
                return Some(format!("This repeats review {id}, approved in the last 15 minutes (now: {state})."));
            }
        }
        None
    }

    /// A review's connection, with a password if it needs one.
    pub(super) fn reachable(&self, proposal: &Proposal, secret: Option<Secret>) -> Result<Connection> {
        let mut connection = self.connection_of(proposal)?;
        connection.target.password = secret.or(connection.target.password);
        let is_fetched = !matches!(connection.password, None | Some(PasswordSource::Missing(_)));
        if proposal.needs_secret && connection.target.password.is_none() && !is_fetched {
            return Err(Error::new(Code::SecretNeeded, format!("no password is known for {}", proposal.target)).help(
                "add that URL to config.toml or set LAZY_SQL_URL to it, then try again; the review stays as it is",
            ));
        }
        Ok(connection)
    }

    pub(super) fn connection_of(&self, proposal: &Proposal) -> Result<Connection> {
        let name = proposal.configured.then_some(proposal.connection.as_str());
        let resolver = &self.0.resolver;
        let config = proposal.folder.as_ref().map_or_else(|| resolver.config(), |dir| resolver.config_in(dir.as_ref()));
        config?.for_review(name, &proposal.target, &self.0.registry)
    }

    /// Whether this connection takes this write at all.
    fn admit(&self, connection: &Connection, analysis: &Analysis) -> Result<()> {
        if connection.read_only {
            return Err(policy::read_only(connection, why_not_a_read(analysis)));
        }
        match self.0.policy.judge(connection, analysis) {
            Verdict::Deny(error) => Err(error),
            Verdict::Allow | Verdict::Review => Ok(()),
        }
    }

    async fn pending(&self, id: &str) -> Result<Proposal> {
        let record = self.record(id).await?;
        if record.state() == State::Pending { Ok(record.proposal) } else { Err(record.already_decided()) }
    }
}

pub(super) fn production_warning(connection: &Connection) -> Option<String> {
    connection.is_production().then(|| PRODUCTION_CAUTION.to_owned())
}

/// Who decides in this process, for the log.
pub fn user_name() -> String {
    std::env::var("USER").or_else(|_| std::env::var("USERNAME")).unwrap_or_else(|_| "reviewer".to_owned())
}

struct Examine<'a> {
    gate: &'a Gate,
    connection: &'a Connection,
    sql: &'a str,
    analysis: Analysis,
}

impl Job for Examine<'_> {
    type Output = Analysis;

    async fn run(&mut self, lease: &mut Lease) -> Result<Analysis> {
        let mut analysis = self.analysis.clone();
        self.gate.vet(lease, self.connection, self.sql, &mut analysis).await?;
        // Whatever it looks like, it will run where it can write.
        analysis.effect = Effect::Write;
        Ok(analysis)
    }
}
