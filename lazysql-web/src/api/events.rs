//! Tells a dialog, a JSON line at a time, which reviews and grants are open.

use std::time::Duration;

use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::routing::{delete, get};
use axum::{Json, Router};
use lazysql_core::review::Stage;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Api, Reply};
use crate::audience::{Feed, follow};

pub(super) fn routes() -> Router<Api> {
    Router::new().route("/events", get(events)).route("/grants/{id}", delete(end_grant))
}

/// The console follows one review of its own choosing, and would show no new one.
#[derive(Deserialize)]
struct Listener {
    #[serde(default)]
    console: bool,
}

async fn events(State(api): State<Api>, Query(listener): Query<Listener>) -> Body {
    let presence = (!listener.console).then(|| api.desk.dialogs.join());
    follow(OpenReviews(api), presence)
}

struct OpenReviews(Api);

impl Feed for OpenReviews {
    const INTERVAL: Duration = Duration::from_millis(50);

    async fn snapshot(&mut self) -> Value {
        let reviews = self.0.desk.stages().await.into_iter().map(|(seat, stage)| {
            let review = seat.current();
            json!({
                "id": seat.id(),
                "connection": review.proposal().connection,
                "kind": review.proposal().statements.first().map(|statement| &statement.kind),
                "queued": seat.is_queued,
                "running": (stage == Stage::Running).then(|| review.running_statement()),
                "revision": seat.revision,
            })
        });
        json!({"reviews": reviews.collect::<Vec<_>>(), "grants": self.0.gate.grants()})
    }
}

async fn end_grant(State(api): State<Api>, Path(id): Path<String>) -> Reply {
    Ok(Json(json!({"ended": api.gate.end_grant(&id).await})))
}
