//! Tells a dialog, a JSON line at a time, which reviews and grants are open.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::routing::{delete, get};
use axum::{Json, Router};
use lazysql_core::review::Stage;
use serde::Deserialize;
use serde_json::json;

use super::{Api, Reply};

const INTERVAL: Duration = Duration::from_millis(50);

pub(super) fn routes() -> Router<Api> {
    Router::new().route("/events", get(events)).route("/grants/{id}", delete(end_grant))
}

/// The console follows one review of its own choosing, and would show no new one.
#[derive(Deserialize)]
struct Listener {
    #[serde(default)]
    console: bool,
}

/// Counts as `dialogs` open dialogs until the page hangs up.
struct Stream {
    api: Api,
    dialogs: usize,
    sent: String,
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.api.desk.dialogs.send_modify(|open| *open -= self.dialogs);
    }
}

async fn events(State(api): State<Api>, Query(listener): Query<Listener>) -> Body {
    let dialogs = usize::from(!listener.console);
    api.desk.dialogs.send_modify(|open| *open += dialogs);
    let stream = Stream { api, dialogs, sent: String::new() };
    Body::from_stream(futures_util::stream::unfold(stream, async |mut stream| {
        loop {
            let line = snapshot(&stream.api).await;
            if line != stream.sent {
                stream.sent.clone_from(&line);
                return Some((Ok::<_, Infallible>(line), stream));
            }
            tokio::time::sleep(INTERVAL).await;
        }
    }))
}

async fn snapshot(api: &Api) -> String {
    let reviews = api.desk.stages().await.into_iter().map(|(seat, stage)| {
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
    format!("{}\n", json!({"reviews": reviews.collect::<Vec<_>>(), "grants": api.gate.grants()}))
}

async fn end_grant(State(api): State<Api>, Path(id): Path<String>) -> Reply {
    Ok(Json(json!({"ended": api.gate.end_grant(&id).await})))
}
