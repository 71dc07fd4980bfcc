//! What a person runs in the SQL editor. It takes the same path as an agent's SQL.

use std::fs::File;
use std::io::{Read, Seek};

use axum::extract::{Query, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use lazysql_core::config::{Connection, Databases, Resolver};
use lazysql_core::gate::{Gate, OnWrite, Request};
use lazysql_core::{Result, params_from_json, storage};
use serde::Deserialize;
use serde_json::json;

use super::{Console, broken};
use crate::api::{Body, Reply, caller};

pub(super) fn routes() -> Router<Console> {
    Router::new()
        .route("/editor/connections", get(connections))
        .route("/editor/run", post(run))
        .route("/editor/explain", post(explain))
        .route("/editor/export", post(export))
        .route("/editor/cancel", post(cancel))
}

/// A database of a connection that offers any of its server's, as `NAME/DATABASE`.
#[derive(Deserialize)]
struct Picked {
    also: Option<String>,
}

/// One with a problem is listed too, so that using it tells why it can't be used.
async fn connections(State(console): State<Console>, Query(picked): Query<Picked>) -> Reply {
    let (registry, config) = (console.gate.registry(), console.connections.config()?);
    let mut listed = config.listed(registry)?;
    listed.retain(|connection| connection.enabled);
    let also = picked.also.filter(|name| listed.iter().all(|connection| connection.name != *name));
    listed.extend(also.and_then(|name| console.gate.connection(Some(&name)).ok()));
    let shown = |connection: &Connection| {
        let target = Some(&connection.target).filter(|_| connection.problem.is_none());
        json!({
            "name": connection.name,
            "target": target.map(ToString::to_string),
            "dialect": target.and_then(|target| Some(registry.driver(target).ok()?.dialect().name())),
            "readOnly": connection.read_only,
            "environment": connection.environment,
            "production": connection.is_production(),
            "offersAny": connection.databases == Databases::Any && config.entries().any(|it| it.name == connection.name),
        })
    };
    Ok(Json(listed.iter().map(shown).collect()))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Typed {
    /// The page's own name for this call, by which it can cancel it.
    #[serde(default)]
    call: String,
    connection: String,
    sql: String,
    /// A JSON array as it was typed, so that its numbers keep every digit.
    params: Option<String>,
    max_rows: Option<u64>,
    #[serde(default)]
    offset: u64,
    format: Option<String>,
}

impl Typed {
    fn request(self) -> Result<Request> {
        let params = self.params.filter(|params| !params.trim().is_empty());
        let params = params.as_deref().map(params_from_json).transpose()?.unwrap_or_default();
        let mut request = Request::new(self.sql).on(self.connection).params(params).on_write(OnWrite::Propose);
        (request.max_rows, request.offset, request.caller) = (self.max_rows, self.offset, caller());
        request.caller.format = self.format.as_deref().map(str::parse).transpose()?.unwrap_or_default();
        Ok(request)
    }
}

/// Runs a call of the gate to its logged end. A page that hangs up cancels it too.
async fn logged<F>(console: &Console, typed: Typed, call: impl FnOnce(Gate, Request) -> F) -> Result<F::Output>
where
    F: Future<Output: Send + 'static> + Send + 'static,
{
    let (name, mut cancels, request) = (typed.call.clone(), console.cancels.subscribe(), typed.request()?);
    let cancel_on_drop = request.caller.cancel.clone().drop_guard();
    let mut running = tokio::spawn(call(console.gate.clone(), request));
    tokio::select! {
        done = &mut running => return done.map_err(broken),
        _ = cancels.wait_for(|cancelled| !name.is_empty() && *cancelled == name) => drop(cancel_on_drop),
    }
    // The page still gets the gate's answer: a write that a policy allows may have been too far along.
    running.await.map_err(broken)
}

#[derive(Deserialize)]
struct Cancel {
    call: String,
}

async fn cancel(State(console): State<Console>, Body(Cancel { call }): Body<Cancel>) -> Reply {
    console.cancels.send_replace(call);
    Ok(Json(json!({})))
}

/// A write becomes a review, which the page then shows.
async fn run(State(console): State<Console>, Body(typed): Body<Typed>) -> Reply<Response> {
    let response = logged(&console, typed, |gate, request| async move { gate.submit(request).await }).await?;
    Ok(([(CONTENT_TYPE, "application/json")], response.text).into_response())
}

async fn explain(State(console): State<Console>, Body(typed): Body<Typed>) -> Reply {
    let response = logged(&console, typed, |gate, request| async move { gate.explain(request).await }).await?;
    response.error.map_or(Ok(Json(json!({"plan": response.plan, "note": response.note}))), |error| Err(error.into()))
}

/// The rows go to a nameless private file first, so that an export that fails midway never arrives as a short one.
async fn export(State(console): State<Console>, Body(typed): Body<Typed>) -> Reply<Response> {
    let dir = console.data_dir.clone();
    let failed = |cause| storage::failure("write in", &dir, cause);
    let mut file = storage::create_dir(&dir).and_then(|()| tempfile::tempfile_in(&dir)).map_err(failed)?;
    let exported =
        logged(&console, typed, move |gate, request| async move { (gate.export(request, &mut file).await, file) });
    let (response, mut file) = exported.await?;
    if let Some(error) = response.error {
        return Err(error.into());
    }
    file.rewind().map_err(failed)?;
    let rows = response.fields.get("rowCount").map(ToString::to_string).unwrap_or_default();
    Ok(([("row-count", rows)], blocks(file)).into_response())
}

fn blocks(file: File) -> axum::body::Body {
    axum::body::Body::from_stream(futures_util::stream::iter(std::iter::from_fn(move || {
        let mut block = Vec::new();
        (&file).take(1 << 18).read_to_end(&mut block).map(|read| (read > 0).then_some(block)).transpose()
    })))
}
