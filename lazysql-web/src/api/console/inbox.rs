//! What waits for the human: proposals, and agents' requests to change a connection.

use std::collections::HashMap;
use std::time::Duration;

use axum::extract::State;
use axum::routing::{get, post};
use axum::{Json, Router};
use lazysql_connections::{Consent, Pending};
use lazysql_core::driver::Secret;
use lazysql_core::review::{self, Record, Stage};
use lazysql_core::{Result, text};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Console;
use crate::api::{Body, Reply, SOURCE};
use crate::audience::{Feed, follow};

pub(super) fn routes() -> Router<Console> {
    Router::new()
        .route("/inbox", get(inbox))
        .route("/requests/grant", post(grant))
        .route("/requests/refuse", post(refuse))
}

struct Inbox {
    console: Console,
    /// Each review that has been looked at, with its summary while it may still belong here.
    known: HashMap<String, Option<(jiff::Timestamp, Value)>>,
}

async fn inbox(State(console): State<Console>) -> axum::body::Body {
    let presence = console.audience.join();
    follow(Inbox { console, known: HashMap::new() }, Some(presence))
}

impl Feed for Inbox {
    const INTERVAL: Duration = Duration::from_millis(500);

    async fn snapshot(&mut self) -> Value {
        self.contents().await.unwrap_or_else(|error| json!({"problem": error}))
    }
}

impl Inbox {
    async fn contents(&mut self) -> Result<Value> {
        let (gate, mut proposals) = (&self.console.gate, Vec::new());
        for id in gate.review_ids().await? {
            let known = self.known.get(&id);
            if matches!(known, Some(None)) {
                continue;
            }
            // Thousands of reviews must not hold up the page's other requests.
            tokio::task::coop::consume_budget().await;
            let summary = match (gate.review_stage(&id).await, known.cloned().flatten()) {
                (Ok(Stage::Unattended), Some(known)) if known.0 > jiff::Timestamp::now() => Some(known),
                (Ok(Stage::Unattended), _) => gate.record(&id).await.ok().and_then(|record| self.summary(&record)),
                // Its requester holds it, perhaps only while storing it.
                (Ok(Stage::Awaited) | Err(_), _) => continue,
                (Ok(_), _) => None,
            };
            proposals.extend(summary.iter().map(|(_, summary)| summary.clone()));
            self.known.insert(id, summary);
        }
        proposals.sort_by(|a, b| b["created"].as_str().cmp(&a["created"].as_str()));
        let config = self.console.connections.path().metadata().and_then(|file| file.modified()).ok();
        Ok(json!({"proposals": proposals, "requests": self.console.connections.requests()?, "config": config}))
    }

    /// With the time at which it expires. An MCP call's review has a dialog of its own.
    fn summary(&self, record: &Record) -> Option<(jiff::Timestamp, Value)> {
        let proposal = &record.proposal;
        let summary = json!({
            "id": proposal.id,
            "connection": proposal.connection,
            "production": proposal.is_production(),
            "source": proposal.source,
            "created": proposal.created,
            "expires": proposal.expires,
            "purpose": proposal.purpose.as_deref().map(|purpose| text::excerpt(purpose, 300)),
            "sql": text::excerpt(&self.console.gate.without_secrets(Some(&proposal.target), record.sql()), 300),
        });
        (record.state() == review::State::Pending && !proposal.attended).then_some((proposal.expires, summary))
    }
}

/// The request comes back as it was shown, and is refused if the stored one differs.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Decision {
    request: Pending,
    password: Option<String>,
    #[serde(default)]
    allow_writes: bool,
}

async fn grant(State(console): State<Console>, Body(decision): Body<Decision>) -> Reply {
    let password = decision.password.filter(|password| !password.is_empty()).map(Secret::new);
    let (consent, runtime) =
        (Consent { password, allow_writes: decision.allow_writes }, tokio::runtime::Handle::current());
    // It waits for the keyring, and must not stop halfway if the page does.
    let granted = console
        .blocking(move |console| runtime.block_on(console.connections.grant(&decision.request, consent, SOURCE)));
    Ok(Json(json!(granted.await?)))
}

async fn refuse(State(console): State<Console>, Body(decision): Body<Decision>) -> Reply {
    console.connections.refuse(&decision.request, SOURCE).await?;
    Ok(Json(json!({})))
}
