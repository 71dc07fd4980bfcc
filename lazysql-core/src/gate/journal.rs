//! Renders each answer and logs it, so that the log holds exactly what was returned.

use std::borrow::Cow;
use std::time::{Duration, Instant};

use super::{Caller, Gate, Request};
use crate::audit::{Event, Kind};
use crate::classify::{MAX_SQL_BYTES, Span, passwords};
use crate::config::{Connection, Limits};
use crate::dialect;
use crate::driver::Target;
use crate::error::Error;
use crate::response::{Response, Status};
use crate::review::{Claim, Proposal, Verb};
use crate::text;
use crate::value::Value;

pub(super) fn milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}

/// Adds the payload to an event, or only its number of rows. Errors and notices can quote rows too.
pub(super) fn with_result<'a>(event: Event<'a>, response: &'a Response, log_results: bool) -> Event<'a> {
    let exported = response.fields.get("rowCount").and_then(serde_json::Value::as_u64);
    if log_results || !matches!(response.status, Status::Ok | Status::Error | Status::Partial) {
        return Event { payload: Some(response.text.as_str().into()), row_count: exported, ..event };
    }
    Event {
        withheld: None,
        row_count: exported.or(Some(response.results.iter().map(|result| result.rows.len() as u64).sum())),
        ..event
    }
}

fn plain(params: &[Value<'_>]) -> Vec<serde_json::Value> {
    params.iter().map(|value| serde_json::to_value(value.plain()).unwrap_or_default()).collect()
}

impl Gate {
    /// Answers and logs a call that failed before it became a [`Request`], as with a missing argument.
    pub async fn refuse(&self, caller: Caller, error: Error) -> Response {
        self.answer_call(&Request { caller, ..Request::default() }, None, Instant::now(), error.into()).await
    }

    /// Answers a call that opened no review. Rows that can't be logged aren't returned.
    pub(super) async fn answer_call(
        &self,
        request: &Request,
        connection: Option<&Connection>,
        began: Instant,
        mut response: Response,
    ) -> Response {
        let caller = &request.caller;
        let limits = connection.map(|connection| connection.limits).unwrap_or_default();
        let is_terse = connection.is_some_and(|connection| connection.terse_errors);
        let withheld = is_terse.then(|| super::terse::withhold(&mut response)).flatten();
        let response = self.render(caller, &limits, response).await;
        let event = Event {
            withheld,
            duration_ms: Some(milliseconds(began.elapsed())),
            ..self.call_event(request, connection, response.status)
        };
        let event = with_result(event, &response, connection.is_none_or(|connection| connection.log_results));
        match self.0.audit.record(&event).await {
            Err(error) if !response.status.is_error() => {
                let failure = Response { finished_reviews: response.finished_reviews, ..error.into() };
                failure.rendered(caller.format, limits.response_chars())
            }
            _ => response,
        }
    }

    /// Tells a requester how its review stands. That is the truth about a write, so a log that fails doesn't hide it.
    pub(super) async fn answer_review(&self, caller: &Caller, proposal: &Proposal, response: Response) -> Response {
        let response = Response { review_id: Some(proposal.id.clone()), ..response };
        let response = self.render(caller, &proposal.limits, response).await;
        let event = Event {
            client: caller.client.as_deref().map(Cow::from),
            connection: Some(proposal.connection.as_str().into()),
            review_id: Some(proposal.id.as_str().into()),
            ..Event::new(Kind::Answer, response.status, caller.source)
        };
        if let Err(error) = self.0.audit.record(&with_result(event, &response, proposal.log_results)).await {
            (self.0.on_warning)(&error.to_string());
        }
        response
    }

    /// The event for a call that opened no review.
    pub(super) fn call_event<'a>(
        &self,
        request: &'a Request,
        connection: Option<&'a Connection>,
        status: Status,
    ) -> Event<'a> {
        let target = connection.map(|connection| &connection.target);
        Event {
            client: request.caller.client.as_deref().map(Cow::from),
            connection: connection.map(|connection| connection.name.as_str().into()),
            target: target.map(Target::to_string),
            purpose: request.purpose.as_deref().map(Cow::from),
            sql: (!request.sql.is_empty()).then(|| self.without_secrets(target, &request.sql)),
            params: plain(&request.params),
            ..Event::new(Kind::Call, status, request.caller.source)
        }
    }

    /// The event for a step of a review.
    pub(super) fn review_event<'a>(
        &self,
        kind: Kind,
        status: Status,
        proposal: &'a Proposal,
        claim: Option<&'a Claim>,
    ) -> Event<'a> {
        let sql = match claim {
            Some(Claim { verb: Verb::Approve { sql, .. }, .. }) => sql,
            _ => &proposal.sql,
        };
        let target = Some(&proposal.target);
        Event {
            client: proposal.client.as_deref().map(Cow::from),
            connection: Some(proposal.connection.as_str().into()),
            target: target.map(Target::to_string),
            review_id: Some(proposal.id.as_str().into()),
            decided_by: claim.map(|claim| claim.by.as_str().into()),
            purpose: proposal.purpose.as_deref().map(Cow::from),
            // An undo's SQL is made of rows.
            sql: (proposal.log_results || proposal.undoes.is_none()).then(|| self.without_secrets(target, sql)),
            original_sql: (*sql != proposal.sql).then(|| self.without_secrets(target, &proposal.sql)),
            params: plain(&proposal.params),
            ..Event::new(kind, status, &proposal.source)
        }
    }

    /// SQL as the log may hold it: each password that it sets is starred out, byte for byte, so that spans still hold.
    pub fn without_secrets<'a>(&self, target: Option<&Target>, sql: &'a str) -> Cow<'a, str> {
        let mut shown = if sql.len() > MAX_SQL_BYTES { text::excerpt(sql, 1_000) } else { sql.into() };
        for span in self.passwords(target, &shown) {
            shown.to_mut().replace_range(span.clone(), &"*".repeat(span.len()));
        }
        shown
    }

    /// A server's error may quote the SQL that it refused.
    pub(super) fn scrub(&self, error: &mut Error, target: &Target, sql: &str) {
        for password in self.passwords(Some(target), sql).into_iter().filter_map(|span| sql.get(span)) {
            for text in [Some(&mut error.message), error.sql.detail.as_mut()].into_iter().flatten() {
                *text = text.replace(&format!("'{password}"), "'***").replace(&format!("\"{password}"), "\"***");
            }
        }
    }

    /// Where the dialect is unknown, whatever any dialect takes for a password is one.
    fn passwords(&self, target: Option<&Target>, sql: &str) -> Vec<Span> {
        let own = target.and_then(|target| self.0.registry.driver(target).ok()?.dialect().grammar());
        let others = dialect::built_in().iter().filter(|_| own.is_none()).filter_map(|dialect| dialect.grammar());
        let found = own.into_iter().chain(others).flat_map(|grammar| passwords::find(grammar.lexicon(), sql));
        found.filter(|span| sql.get(span.clone()).is_some_and(|password| !password.is_empty())).collect()
    }

    async fn render(&self, caller: &Caller, limits: &Limits, mut response: Response) -> Response {
        // Nobody reads the answer to a cancelled call, so it carries no news.
        // Dense text can't be cut to make room, so after a long one the news waits.
        let has_room = response.body.as_ref().is_none_or(|body| body.len() < limits.response_chars() / 2);
        if !caller.cancel.is_cancelled() && !caller.is_person && has_room {
            self.catch_up().await;
            response.finished_reviews = self.0.own_reviews.take_finished(response.review_id.as_deref());
        }
        response.rendered(caller.format, limits.response_chars())
    }
}
