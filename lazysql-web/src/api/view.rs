//! A review, as the dialog shows it.

use lazysql_core::gate::PRODUCTION_CAUTION;
use lazysql_core::render::Format;
use lazysql_core::review::{Claim, Record, State, Verb};
use lazysql_core::{Result, Value};
use serde_json::{Value as Json, json};

use super::Api;
use crate::desk::Seat;

/// A pending review is shown as it was analysed here. Any other is shown as it is stored.
pub(super) fn view(api: &Api, record: &Record, seat: Option<&Seat>) -> Result<Json> {
    let review = seat.filter(|_| record.state() == State::Pending).map(Seat::current);
    let proposal = review.map_or(&record.proposal, |review| review.proposal());
    let (sql, statements, cautions) = match (review, &record.claim) {
        (Some(review), _) => (review.sql(), json!(review.statements()), review.cautions()),
        (_, Some(Claim { verb: Verb::Approve { sql, statements, cautions, .. }, .. })) => {
            (&**sql, json!(statements), &cautions[..])
        }
        _ => (&*proposal.sql, json!(proposal.statements), &proposal.cautions[..]),
    };
    let outcome =
        record.outcome.as_ref().map(|outcome| outcome.response.clone().rendered(Format::Json, usize::MAX).text);
    Ok(json!({
        "id": proposal.id,
        "state": record.state(),
        "revision": review.and(seat).map(|seat| seat.revision),
        "connection": proposal.connection,
        "target": proposal.target.to_string(),
        "environment": review.map_or(proposal.environment.as_deref(), |review| review.environment()),
        "production": review.map_or(proposal.is_production(), |review| review.is_production()),
        "dialect": api.gate.registry().driver(&proposal.target)?.dialect().name(),
        "source": proposal.source,
        "client": proposal.client,
        "folder": proposal.folder,
        "purpose": proposal.purpose,
        "expires": proposal.expires,
        "originalSql": proposal.sql,
        "sql": sql,
        "params": proposal.params.iter().map(Value::shown).collect::<Vec<_>>(),
        "statements": statements,
        "cautions": cautions.iter().filter(|caution| *caution != PRODUCTION_CAUTION).collect::<Vec<_>>(),
        "decided": record.claim.as_ref().map(|claim| json!({"by": claim.by, "time": claim.time})),
        "cancellable": seat.is_some_and(|seat| seat.is_approved),
        "outcome": outcome.and_then(|text| serde_json::from_str::<Json>(&text).ok()),
    }))
}
