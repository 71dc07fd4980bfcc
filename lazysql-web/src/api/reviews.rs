//! Showing, editing and deciding a review.

use axum::extract::{Path, Query, State};
use axum::routing::{get, post};
use axum::{Json, Router};
use lazysql_core::driver::Secret;
use lazysql_core::gate::{OnWrite, Request};
use lazysql_core::impact::{Change, Total};
use lazysql_core::review::{self, Decision, Record};
use lazysql_core::{Code, Error, Result};
use serde::Deserialize;
use serde_json::json;

use super::view::view;
use super::{Api, Body, Reply, caller};
use crate::desk::Seat;

/// Later statements are summed up.
const DETAILED_STATEMENTS: usize = 20;

pub(super) fn routes() -> Router<Api> {
    Router::new()
        .route("/reviews/{id}", get(show))
        .route("/reviews/{id}/password", post(password))
        .route("/reviews/{id}/evidence", get(evidence))
        .route("/reviews/{id}/edit", post(edit))
        .route("/reviews/{id}/approve", post(approve))
        .route("/reviews/{id}/reject", post(reject))
        .route("/reviews/{id}/cancel", post(cancel))
        .route("/reviews/{id}/undo", post(undo))
}

impl Api {
    /// The seat of a review that this process can decide. Another process's waiting call has a dialog of its own.
    async fn seat(&self, record: &Record, secret: Option<Secret>) -> Result<Option<Seat>> {
        let id = &record.proposal.id;
        match self.desk.get(id) {
            None if record.state() == review::State::Pending && !record.proposal.attended => {
                let review = self.gate.open_review(id, secret).await?;
                review.check_approvable()?;
                Ok(Some(self.desk.seat(review, false)))
            }
            seat => Ok(seat),
        }
    }

    async fn seated(&self, id: &str) -> Result<Seat> {
        let record = self.gate.record(id).await?;
        self.seat(&record, None).await?.ok_or_else(|| match record.state() {
            review::State::Pending => Error::new(Code::InvalidArgument, "this review has a dialog of its own")
                .help(format!("decide it there, or with `{}`", self.gate.apply_command(id))),
            _ => record.already_decided(),
        })
    }

    /// A review that can't be opened is still shown, with the obstacle, so that it can be rejected.
    async fn show(&self, id: &str, secret: Option<Secret>) -> Reply {
        let record = self.gate.record(id).await?;
        let seat = self.seat(&record, secret).await;
        let mut shown = view(self, &record, seat.as_ref().ok().and_then(Option::as_ref))?;
        shown["obstacle"] = json!(seat.err());
        Ok(Json(shown))
    }
}

async fn show(State(api): State<Api>, Path(id): Path<String>) -> Reply {
    api.show(&id, None).await
}

#[derive(Deserialize)]
struct Password {
    password: String,
}

async fn password(State(api): State<Api>, Path(id): Path<String>, Body(given): Body<Password>) -> Reply {
    api.show(&id, Some(Secret::new(given.password))).await
}

#[derive(Deserialize)]
struct Revision {
    revision: u64,
}

async fn evidence(State(api): State<Api>, Path(id): Path<String>, Query(shown): Query<Revision>) -> Reply {
    let seat = api.seated(&id).await?.at(shown.revision)?;
    let review = seat.current();
    let impact = review.impact().await;
    let writes = impact.statements.iter().filter(|statement| statement.change != Change::Nothing);
    let evidence = json!({
        "impact": impact,
        "rest": Total::of(writes.skip(DETAILED_STATEMENTS)),
        "nameToType": review.name_to_type().await,
        "grantable": seat.is_queued && review.is_grantable().await,
    });
    api.desk.note_evidence(&seat)?;
    Ok(Json(evidence))
}

#[derive(Deserialize)]
struct Edit {
    revision: u64,
    sql: String,
}

async fn edit(State(api): State<Api>, Path(id): Path<String>, Body(edit): Body<Edit>) -> Reply {
    let seat = api.seated(&id).await?.at(edit.revision)?;
    // Even the requester's own text is examined again, which gives it a fresh preview.
    api.desk.revise(&seat, seat.original.edit(&edit.sql).await?)?;
    api.show(&id, None).await
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Approval {
    revision: u64,
    ceiling: Option<u64>,
    typed_name: Option<String>,
    #[serde(default)]
    grant: bool,
}

impl Api {
    async fn carry_out(&self, seat: &Seat, decision: Decision, approval: Approval) -> Result<()> {
        let review = seat.current();
        review.set_ceiling(approval.ceiling);
        review.confirm(approval.typed_name.as_deref().unwrap_or_default());
        let grant = if approval.grant { Some(review.grant().await?) } else { None };
        let decided = self.gate.decide(&seat.original, decision).await;
        if let (Err(_), Some(grant)) = (&decided, grant) {
            self.gate.end_grant(&grant.id).await;
        }
        decided.map(drop)
    }
}

async fn approve(State(api): State<Api>, Path(id): Path<String>, Body(approval): Body<Approval>) -> Reply {
    let seat = api.seated(&id).await?.at(approval.revision)?;
    let decision = seat.approval()?;
    api.desk.begin_approval(&seat)?;
    // In a task of its own, so that a page that is reloaded meanwhile leaves nothing half done.
    let own = api.clone();
    let decided = tokio::spawn(async move {
        own.carry_out(&seat, decision, approval).await.inspect_err(|_| own.desk.abandon_approval(seat.id()))
    });
    decided.await.map_err(|_| Error::new(Code::OutcomeUnknown, "the approval failed").help("see `lazysql log`"))??;
    api.show(&id, None).await
}

#[derive(Deserialize)]
struct Rejection {
    reason: Option<String>,
}

async fn reject(State(api): State<Api>, Path(id): Path<String>, Body(rejection): Body<Rejection>) -> Reply {
    api.gate.reject(&id, rejection.reason).await?;
    api.show(&id, None).await
}

async fn cancel(State(api): State<Api>, Path(id): Path<String>) -> Reply {
    let seat = api.seated(&id).await?;
    // Cancelling lasts, so it must not reach a review that is yet to be approved.
    if seat.is_approved && api.gate.review_stage(&id).await? == review::Stage::Running {
        seat.current().cancel();
    }
    api.show(&id, None).await
}

/// Proposes the reversal, which is then shown like any review.
async fn undo(State(api): State<Api>, Path(id): Path<String>) -> Reply {
    let mut request = Request::default().on_write(OnWrite::Propose);
    request.caller = caller();
    let response = api.gate.undo(&id, None, request).await;
    response.error.map_or(Ok(Json(json!({"reviewId": response.review_id}))), |error| Err(error.into()))
}
