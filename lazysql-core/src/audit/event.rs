//! One line of the log.

use std::borrow::Cow;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::response::Status;

/// The step that an event records.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A call that needed no review: a read, an error or a block.
    Call,
    /// An export began. A `Call` with its number of rows follows.
    Export,
    /// A review was opened.
    Review,
    /// The database was read for a review's evidence.
    Preview,
    /// A write was approved, and is about to run.
    Intent,
    /// A reviewer gave or ended a grant.
    Grant,
    /// A review ended.
    Outcome,
    /// The requester was told how its review stands.
    Answer,
    /// A human decided a request to add or remove a connection.
    Config,
}

/// What happened, to whom and with which result. It holds no credential.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Event<'a> {
    /// The version of this format.
    pub version: u32,
    /// When it was recorded.
    pub time: Timestamp,
    /// The step.
    pub event: Kind,
    /// How it stands.
    pub status: Status,
    /// The interface that asked: `mcp`, `cli`, `manual` (the console) or `library`.
    pub source: Cow<'a, str>,
    /// The program that asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub client: Option<Cow<'a, str>>,
    /// The connection's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub connection: Option<Cow<'a, str>>,
    /// The database, without its password.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// The review.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub review_id: Option<Cow<'a, str>>,
    /// Who decided the review.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decided_by: Option<Cow<'a, str>>,
    /// Why the requester wants the write.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub purpose: Option<Cow<'a, str>>,
    /// The SQL that ran, or would have.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sql: Option<Cow<'a, str>>,
    /// The requester's SQL, if the reviewer edited it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub original_sql: Option<Cow<'a, str>>,
    /// The parameters, in the form that results have.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub params: Vec<serde_json::Value>,
    /// How long the step took.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<f64>,
    /// How many rows were returned, where the payload is left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub row_count: Option<u64>,
    /// The exact text returned, unless the connection keeps results out of the log.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub payload: Option<Cow<'a, str>>,
    /// The error and the notices that a connection with terse errors kept out of the payload.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub withheld: Option<serde_json::Value>,
}

impl<'a> Event<'a> {
    /// An event of this moment, with no details yet.
    pub fn new(event: Kind, status: Status, source: &'a str) -> Self {
        Self {
            version: 1,
            time: Timestamp::now(),
            event,
            status,
            source: source.into(),
            client: None,
            connection: None,
            target: None,
            review_id: None,
            decided_by: None,
            purpose: None,
            sql: None,
            original_sql: None,
            params: Vec::new(),
            duration_ms: None,
            row_count: None,
            payload: None,
            withheld: None,
        }
    }

    /// Appends its serde form. A payload is mostly quotes and short runs, on which serde_json is several times slower.
    pub(super) fn write_json(&self, line: &mut Vec<u8>) -> serde_json::Result<()> {
        serde_json::to_writer(&mut *line, &Self { payload: None, ..self.clone() })?;
        if let Some(payload) = &self.payload {
            line.pop();
            line.extend_from_slice(br#","payload":"#);
            json_escape_simd::escape_into(payload, line);
            line.push(b'}');
        }
        Ok(())
    }
}
