//! The settings that belong to no one connection.

use axum::extract::State;
use axum::routing::{get, post};
use axum::{Json, Router};
use lazysql_core::config::Resolver;
use lazysql_core::config_edit::Host;
use lazysql_core::retention::{Retention, Usage};
use lazysql_core::text;
use serde::Deserialize;
use serde_json::json;

use super::Console;
use crate::api::{Body, Reply};
use crate::preferences::{Preferences, Theme};

pub(super) fn routes() -> Router<Console> {
    Router::new()
        .route("/settings", get(show))
        .route("/settings/theme", post(theme))
        .route("/settings/retention", post(retention))
        .route("/doctor", post(doctor))
}

async fn show(State(console): State<Console>) -> Reply {
    let shown = console.blocking(|console| {
        let (environment, usage) = (&console.environment, Usage::of(&console.data_dir));
        Ok(json!({
            "version": env!("CARGO_PKG_VERSION"),
            "theme": Preferences::read(&console.preferences())?.theme,
            "dataDir": console.data_dir.to_string_lossy(),
            "config": console.connections.paths().iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>(),
            "retention": Retention::of(&console.data_dir).ok(),
            "logSize": text::size(usage.log_bytes),
            "reviewsSize": text::size(usage.review_bytes),
            "usage": usage,
            "allowedConnections": environment.allowed_connections,
            "forceReadOnly": environment.force_read_only,
            "hasFixedUrl": environment.url.is_some(),
        }))
    });
    shown.await.map(Json)
}

#[derive(Deserialize)]
struct Chosen {
    theme: Theme,
}

async fn theme(State(console): State<Console>, Body(Chosen { theme }): Body<Chosen>) -> Reply {
    console.blocking(move |console| Preferences::update(&console.preferences(), |it| it.theme = theme)).await?;
    Ok(Json(json!({})))
}

async fn retention(State(console): State<Console>, Body(retention): Body<Retention>) -> Reply {
    console.blocking(move |console| console.connections.set_retention(retention)).await?;
    Ok(Json(json!({})))
}

async fn doctor(State(console): State<Console>) -> Reply {
    let report = console.connections.doctor(Host::from_process()).await;
    Ok(Json(json!({"healthy": report.is_healthy(), "report": report})))
}
