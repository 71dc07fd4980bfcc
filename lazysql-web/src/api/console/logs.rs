//! The log, a page at a time and newest first.

use std::ops::ControlFlow;

use axum::extract::{Path, Query, State};
use axum::routing::get;
use axum::{Json, Router};
use jiff::civil::Date;
use lazysql_core::audit::{Event, Filter, Kind, LogFolder};
use lazysql_core::{Code, Error, text};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Console;
use crate::api::Reply;

const PAGE_ENTRIES: usize = 200;

pub(super) fn routes() -> Router<Console> {
    Router::new().route("/logs", get(days)).route("/logs/{day}", get(page)).route("/logs/{day}/{end}", get(entry))
}

async fn days(State(console): State<Console>) -> Reply {
    Ok(Json(json!(LogFolder::new(&console.data_dir).days()?)))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Paging {
    from: Option<u64>,
    #[serde(default)]
    every_step: bool,
}

async fn page(
    State(console): State<Console>,
    Path(day): Path<Date>,
    Query(paging): Query<Paging>,
    Query(mut filter): Query<Filter>,
) -> Reply {
    if !paging.every_step {
        filter.without = vec![Kind::Preview, Kind::Answer, Kind::Export];
    }
    let page = console.blocking(move |console| {
        let (mut entries, mut older) = (Vec::new(), None);
        let damaged = LogFolder::new(&console.data_dir).search(day, paging.from, &filter, |place, event| {
            if entries.len() == PAGE_ENTRIES {
                older = Some(place.end);
                return ControlFlow::Break(());
            }
            entries.push(summary(place.end, &event));
            ControlFlow::Continue(())
        })?;
        Ok(json!({"entries": entries, "older": older, "damaged": damaged}))
    });
    page.await.map(Json)
}

fn summary(end: u64, event: &Event<'_>) -> Value {
    json!({
        "end": end,
        "time": event.time,
        "event": event.event,
        "status": event.status,
        "source": event.source,
        "client": event.client,
        "connection": event.connection,
        "durationMs": event.duration_ms,
        "text": event.sql.as_ref().or(event.purpose.as_ref()).map(|text| text::excerpt(text, 200)),
    })
}

async fn entry(State(console): State<Console>, Path((day, end)): Path<(Date, u64)>) -> Reply {
    let found = console.blocking(move |console| {
        let mut found = None;
        LogFolder::new(&console.data_dir).search(day, Some(end), &Filter::default(), |place, event| {
            found = (place.end == end).then(|| json!(event));
            ControlFlow::Break(())
        })?;
        found.ok_or_else(|| Error::new(Code::InvalidArgument, "the log has changed since").help("reload the page"))
    });
    found.await.map(Json)
}
