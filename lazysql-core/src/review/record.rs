//! The three parts of a stored review. Each is written once.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::classify::{Analysis, Span};
use crate::config::Limits;
use crate::driver::Target;
use crate::error::{Code, Error};
use crate::response::{Response, Status};
use crate::text;
use crate::value::Value;

/// What was asked for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Proposal {
    /// The review's id. It names the review and grants nothing.
    pub id: String,
    /// When it was asked for.
    pub created: Timestamp,
    /// When it can no longer be approved.
    pub expires: Timestamp,
    /// Whether a process waits for it, so that the end of that process withdraws it.
    pub attended: bool,
    /// The interface that asked.
    pub source: String,
    /// The program that asked.
    pub client: Option<String>,
    /// A random mark of the gate that took the request, by which a grant knows its agent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub process: Option<String>,
    /// The folder in which it ran.
    pub folder: Option<String>,
    /// The connection's name.
    pub connection: String,
    /// Whether that name is one in the config, rather than a URL.
    pub configured: bool,
    /// Whether only `sudo lazysql apply` can approve it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hardened: bool,
    /// The database, without its secret.
    pub target: Target,
    /// What the connection says that the database is for, such as `prod`.
    pub environment: Option<String>,
    /// Whether the requester logged in with a password.
    pub needs_secret: bool,
    /// Whether rows may go into the log.
    pub log_results: bool,
    /// Whether the server's words are kept out of the outcome.
    #[serde(default)]
    pub terse_errors: bool,
    /// The limits on the rows that go back to the requester.
    pub limits: Limits,
    /// The author's text.
    pub sql: String,
    /// The parameters.
    pub params: Vec<Value<'static>>,
    /// Why the requester wants it.
    pub purpose: Option<String>,
    /// What the requester's gate found. For display only: an applier analyses the text again.
    pub statements: Vec<ShownStatement>,
    /// What the reviewer should know beyond any one statement.
    pub cautions: Vec<String>,
    /// The review whose write this one reverses.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undoes: Option<String>,
}

impl Proposal {
    /// Whether it can no longer be approved. A clock that was set back by more than its lifetime can't tell its age.
    pub fn has_expired(&self) -> bool {
        Timestamp::now().duration_since(self.created).abs() >= self.expires.duration_since(self.created)
    }

    /// Whether its connection was labelled as production when it was asked for.
    pub fn is_production(&self) -> bool {
        self.environment.as_deref().is_some_and(crate::config::is_production)
    }
}

/// A statement as a reviewer sees it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShownStatement {
    /// Its place in the SQL.
    pub span: Span,
    /// Its leading keywords.
    pub kind: String,
    /// Why it needs a review.
    pub reasons: Vec<String>,
    /// Its dangers.
    pub warnings: Vec<crate::classify::Warning>,
}

impl ShownStatement {
    pub(crate) fn all(analysis: &Analysis) -> Vec<Self> {
        let shown = |statement: &crate::classify::Statement| Self {
            span: statement.span.clone(),
            kind: statement.kind.clone(),
            reasons: statement.reasons.iter().map(|reason| reason.message.clone()).collect(),
            warnings: statement.warnings.clone(),
        };
        analysis.statements.iter().map(shown).collect()
    }
}

/// The one decision.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Claim {
    /// When it was made.
    pub time: Timestamp,
    /// Who made it.
    pub by: String,
    /// What was decided.
    #[serde(flatten)]
    pub verb: Verb,
}

/// What can be decided.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "decision", rename_all = "snake_case")]
pub enum Verb {
    /// Run exactly this, which is what the reviewer was shown.
    Approve {
        /// The SQL, with any edit.
        sql: String,
        /// The parameters.
        params: Vec<Value<'static>>,
        /// The database.
        target: Box<Target>,
        /// The statements and their warnings.
        statements: Vec<ShownStatement>,
        /// The other warnings.
        cautions: Vec<String>,
        /// The preview that the write is held to.
        #[serde(default)]
        impact: Option<Box<crate::impact::Impact>>,
        /// What the reviewer added.
        #[serde(default)]
        terms: super::Terms,
    },
    /// Don't run it.
    Reject {
        /// Why, for the requester.
        reason: Option<String>,
    },
    /// Nobody decided in time.
    Expire,
    /// The requester cancelled or left.
    Withdraw,
}

/// How a review ended.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    /// When it ended.
    pub time: Timestamp,
    /// What the requester is told.
    pub response: Response,
}

/// A review as far as it has come.
#[derive(Debug, Clone, PartialEq)]
pub struct Record {
    /// What was asked for.
    pub proposal: Proposal,
    /// What was decided.
    pub claim: Option<Claim>,
    /// How it ended.
    pub outcome: Option<Outcome>,
}

/// Where a review stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// It waits for a decision.
    Pending,
    /// The reviewer refused it.
    Rejected,
    /// Nobody decided in time.
    Expired,
    /// The requester cancelled or left.
    Withdrawn,
    /// It is approved and running.
    Running,
    /// It was committed.
    Applied,
    /// It failed, and nothing changed.
    Failed,
    /// It failed, and part of it stayed.
    Partial,
    /// It may or may not have been committed.
    Unknown,
}

impl Record {
    /// Where it stands.
    pub fn state(&self) -> State {
        match self.outcome.as_ref().map(|outcome| outcome.response.status) {
            None => match self.claim.as_ref().map(|claim| &claim.verb) {
                None => State::Pending,
                Some(Verb::Approve { .. }) => State::Running,
                Some(Verb::Reject { .. }) => State::Rejected,
                Some(Verb::Expire) => State::Expired,
                Some(Verb::Withdraw) => State::Withdrawn,
            },
            Some(Status::PendingReview | Status::Running) => State::Running,
            Some(Status::Ok) => State::Applied,
            Some(Status::Error | Status::Blocked) => State::Failed,
            Some(Status::Rejected) => State::Rejected,
            Some(Status::ReviewTimeout) => State::Expired,
            Some(Status::Withdrawn) => State::Withdrawn,
            Some(Status::Partial) => State::Partial,
            Some(Status::Unknown) => State::Unknown,
        }
    }

    /// The error for a decision that comes too late.
    pub fn already_decided(&self) -> Error {
        let (id, state) = (&self.proposal.id, text::name_of(&self.state()));
        Error::new(Code::ReviewClosed, format!("review {id} is already {state}, and a review is decided once"))
            .help(format!("see `lazysql proposal show {id}`"))
    }

    /// The SQL that was approved, or else the SQL that was asked for.
    pub fn sql(&self) -> &str {
        match &self.claim {
            Some(Claim { verb: Verb::Approve { sql, .. }, .. }) => sql,
            _ => &self.proposal.sql,
        }
    }
}
