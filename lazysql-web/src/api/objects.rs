//! A connection's catalog, for completion and the schema browser.

use axum::Router;
use axum::extract::{Query, State};
use axum::response::Response;
use axum::routing::get;
use lazysql_core::schema::{Layout, ObjectsRequest};
use serde::Deserialize;

use super::{Api, caller, payload};

pub(super) fn routes() -> Router<Api> {
    Router::new().route("/objects", get(objects))
}

#[derive(Deserialize)]
struct Wanted {
    connection: String,
}

async fn objects(State(api): State<Api>, Query(wanted): Query<Wanted>) -> Response {
    let mut request = ObjectsRequest::default();
    request.connection = Some(wanted.connection);
    (request.layout, request.caller) = (Layout::Data, caller());
    payload(api.gate.objects(request).await)
}
