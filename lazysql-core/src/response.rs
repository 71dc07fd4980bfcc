//! What a call to the gate gives back.

use serde::{Deserialize, Serialize};

use crate::error::{Code, Error};
use crate::value::{Column, Value};

/// How a call ended.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// The read ran, or the write was committed.
    #[default]
    Ok,
    /// A human has yet to decide. Nothing has run.
    PendingReview,
    /// The write is approved and running.
    Running,
    /// It failed, and nothing changed.
    Error,
    /// The gate refused it.
    Blocked,
    /// The reviewer refused it.
    Rejected,
    /// Nobody decided in time.
    ReviewTimeout,
    /// The requester cancelled or left.
    Withdrawn,
    /// It failed, and part of it stayed.
    Partial,
    /// It may or may not have been committed.
    Unknown,
}

impl Status {
    /// Every status.
    pub const ALL: [Self; 10] = [
        Self::Ok,
        Self::PendingReview,
        Self::Running,
        Self::Error,
        Self::Blocked,
        Self::Rejected,
        Self::ReviewTimeout,
        Self::Withdrawn,
        Self::Partial,
        Self::Unknown,
    ];

    /// Whether the call failed.
    pub fn is_error(self) -> bool {
        !matches!(self, Self::Ok | Self::PendingReview | Self::Running)
    }
}

/// The result of [`Gate::submit`](crate::gate::Gate::submit).
///
/// Its serde form is the stored one. Users get [`Response::text`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Response {
    /// How it ended.
    pub status: Status,
    /// The review, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review_id: Option<String>,
    /// The cause, when the status is an error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
    /// What happens next, or what a failed write left behind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// The reviewer's reason for a rejection.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Both texts, if the reviewer changed the SQL.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edit: Option<Edit>,
    /// What each statement gave. For a write, only the statements that stayed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub results: Vec<ResultSet>,
    /// How many more results there were than fit in the answer.
    pub results_left_out: usize,
    /// The rows that a write changed, over all its statements.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows_affected: Option<u64>,
    /// Whether an applied write can be undone. Absent if it changed no row.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undoable: Option<bool>,
    /// The server's notices and warnings.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
    /// The fields of an answer that isn't rows, such as a list of connections.
    #[serde(skip)]
    pub fields: serde_json::Map<String, serde_json::Value>,
    /// Dense text that is the answer in every format, such as a schema map.
    #[serde(skip)]
    pub body: Option<String>,
    /// The plan that [`Gate::explain`](crate::gate::Gate::explain) found, as a tree.
    #[serde(skip)]
    pub plan: Option<crate::plan::Plan>,
    /// This caller's earlier reviews that have ended since, and that it hasn't asked about.
    #[serde(skip)]
    pub finished_reviews: Vec<Finished>,
    /// The exact payload, as logged.
    #[serde(skip)]
    pub text: String,
}

/// The SQL before and after a reviewer's edit.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Edit {
    /// What was asked for.
    pub original_sql: String,
    /// What ran.
    pub executed_sql: String,
}

/// The short outcome of an earlier review.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finished {
    /// The review.
    pub review_id: String,
    /// How it ended.
    pub status: Status,
    /// The rows that it changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows_affected: Option<u64>,
    /// The reviewer's reason, or the cause of a failure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// Whether the reviewer changed the SQL.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub edited: bool,
}

/// What one statement gave.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResultSet {
    /// Its place in the script, from 1.
    pub statement: usize,
    /// Its columns, or `None` if it is not a query.
    pub columns: Option<Vec<Column>>,
    /// The rows that fit.
    pub rows: Vec<Vec<Value<'static>>>,
    /// The rows that it changed.
    pub rows_affected: Option<u64>,
    /// The limit that left further rows out.
    pub more_rows: Option<Cut>,
    /// The cells, as row and column, that hold only the start of their value followed by `…[+N chars]`.
    pub cut_cells: Vec<(usize, usize)>,
    /// How to ask for the following rows. `None` for a write, which can't be asked again.
    #[serde(skip)]
    pub paging: Option<Paging>,
}

/// The limit that ended a result early.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cut {
    /// The number of rows.
    Rows,
    /// The size of the answer.
    Size,
}

/// Where a page of a read stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Paging {
    /// The rows skipped before it.
    pub offset: u64,
    /// Whether the statement orders its rows, without which pages can overlap.
    pub is_ordered: bool,
}

impl ResultSet {
    /// Whether any row or cell was cut.
    pub fn is_truncated(&self) -> bool {
        self.more_rows.is_some() || !self.cut_cells.is_empty()
    }
}

impl From<Error> for Response {
    fn from(error: Error) -> Self {
        let status = match error.code {
            Code::Forbidden | Code::ReadOnly | Code::NeedsReview | Code::ConnectionNotAllowed => Status::Blocked,
            Code::PolicyDenied | Code::ConfirmationNeeded => Status::Blocked,
            Code::Rejected => Status::Rejected,
            Code::ReviewTimeout => Status::ReviewTimeout,
            Code::Withdrawn => Status::Withdrawn,
            Code::OutcomeUnknown => Status::Unknown,
            _ => Status::Error,
        };
        Self { status, error: Some(error), ..Self::default() }
    }
}
