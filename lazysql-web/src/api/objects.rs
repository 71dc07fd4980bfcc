//! A connection's catalog, for completion and the schema browser.

use std::collections::BTreeSet;

use axum::extract::{Query, State};
use axum::routing::get;
use axum::{Json, Router};
use lazysql_core::catalog::Name;
use lazysql_core::dialect::Dialect;
use lazysql_core::schema::{Layout, ObjectsRequest};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Api, Reply, caller};

pub(super) fn routes() -> Router<Api> {
    Router::new().route("/objects", get(objects))
}

#[derive(Deserialize)]
struct Wanted {
    connection: String,
}

async fn objects(State(api): State<Api>, Query(wanted): Query<Wanted>) -> Reply {
    let mut request = ObjectsRequest::default();
    request.connection = Some(wanted.connection.clone());
    (request.layout, request.caller) = (Layout::Data, caller());
    let mut response = api.gate.objects(request).await;
    response.error.map_or(Ok(()), Err)?;
    let driver = api.gate.registry().driver(&api.gate.connection(Some(&wanted.connection))?.target)?;
    let quoted = response.fields.get("objects").map(|objects| quoted_names(objects, driver.dialect()));
    response.fields.insert("quoted".to_owned(), json!(quoted));
    Ok(Json(response.fields.into()))
}

/// Each name that a statement must quote, and how. Bare, a column called `user` would mean the login.
fn quoted_names<'a>(objects: &'a Value, dialect: &dyn Dialect) -> Vec<(&'a str, String)> {
    let list = |value: &'a Value| value.as_array().into_iter().flatten();
    let names = list(objects).flat_map(|object| {
        list(&object["columns"]).map(|column| &column["name"]).chain([&object["schema"], &object["name"]])
    });
    let names: BTreeSet<_> = names.filter_map(Value::as_str).collect();
    let spelled = names.into_iter().map(|name| (name, Name::new(None, name).in_sql(dialect)));
    spelled.filter(|(name, in_sql)| name != in_sql).collect()
}
