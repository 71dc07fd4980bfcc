//! `lazysql proposal`

use std::time::Duration;

use lazysql_core::gate::Gate;
use lazysql_core::render::{Format, table};
use lazysql_core::review::{Record, Stage, State};
use lazysql_core::{Result, Value, text};
use serde_json::{Value as Json, json};

use crate::app::App;
use crate::output::Exit;
use crate::terminal::Sheet;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List the reviews, newest last
    List {
        /// Only those that wait for a decision
        #[arg(long)]
        pending: bool,
    },
    /// Show a review and its outcome
    Show {
        /// The review's id
        id: String,
        /// Wait until it has ended, and exit as `apply` does
        #[arg(long)]
        wait: bool,
    },
    /// Reject a review
    Reject {
        /// The review's id
        id: String,
        /// Why, for the requester
        #[arg(long)]
        reason: Option<String>,
    },
}

pub(super) async fn run(app: &App, command: Command) -> Result<Exit> {
    let gate = app.gate()?;
    match command {
        Command::List { pending } => list(app, &gate, pending).await,
        Command::Show { id, wait } => show(app, &gate, &id, wait).await,
        Command::Reject { id, reason } => {
            let response = gate.reject(&id, reason).await?;
            app.output.print(&if app.output.json { response.text } else { format!("Rejected {id}. Nothing ran.") });
            Ok(Exit::Done)
        }
    }
}

async fn list(app: &App, gate: &Gate, only_pending: bool) -> Result<Exit> {
    let mut listed = Vec::new();
    for id in gate.review_ids().await? {
        if only_pending && gate.review_stage(&id).await == Ok(Stage::Ended) {
            continue;
        }
        match gate.record(&id).await {
            Ok(record) if only_pending && record.state() != State::Pending => {}
            Ok(record) => listed.push((record.proposal.created, summary(gate, &record, 200))),
            Err(error) if error.code == lazysql_core::Code::UnknownReview => {}
            Err(error) => app.output.remark(&format!("warning: {error}")),
        }
    }
    listed.sort_by_key(|(created, _)| *created);
    if app.output.json {
        app.output.print_json(&listed.iter().map(|(_, summary)| summary).collect::<Vec<_>>());
        return Ok(Exit::Done);
    }
    let row = |(created, summary): &(jiff::Timestamp, Json)| {
        let field = |name: &str| super::log::one_line(summary[name].as_str().unwrap_or_default());
        vec![
            field("reviewId"),
            field("status"),
            Value::from(&*created.strftime("%F %T").to_string()),
            field("connection"),
            field("sql"),
        ]
    };
    app.output.print(&table(
        &["id", "state", "asked (UTC)", "connection", "sql"],
        &listed.iter().map(row).collect::<Vec<_>>(),
    ));
    Ok(Exit::Done)
}

async fn show(app: &App, gate: &Gate, id: &str, wait: bool) -> Result<Exit> {
    let mut record = gate.record(id).await?;
    if wait && record.outcome.is_none() {
        let mut caller = app.caller(None);
        caller.wait = Duration::MAX;
        gate.resume(id, None, caller).await;
        record = gate.record(id).await?;
    }
    let response =
        record.outcome.as_ref().map(|outcome| outcome.response.clone().rendered(app.output.format(None), usize::MAX));
    let mut sheet = Sheet::of_record(gate, &record);
    if record.state() == State::Pending {
        sheet.cautions.extend(gate.repeat_warning(&record.proposal, record.sql()).await);
        match gate.open_review(id, None).await {
            Ok(review) => sheet.impact = Some(review.impact().await.clone()),
            Err(error) => sheet.cautions.push(format!("It has no preview: {}.", error.message)),
        }
    }
    if app.output.json {
        let mut shown = summary(gate, &record, usize::MAX);
        shown["params"] = record.proposal.params.iter().map(|value| json!(value.plain())).collect();
        shown["statements"] = json!(sheet.statements);
        shown["cautions"] = json!(sheet.cautions);
        shown["impact"] = json!(sheet.impact);
        shown["terms"] = json!(sheet.terms);
        shown["undoes"] = json!(record.proposal.undoes);
        shown["decidedBy"] = json!(record.claim.as_ref().map(|claim| &claim.by));
        shown["outcome"] =
            response.as_ref().and_then(|response| serde_json::from_str(&response.text).ok()).unwrap_or_default();
        app.output.print_json(&shown);
    } else {
        let next = match &response {
            Some(response) => response.clone().rendered(Format::Table, usize::MAX).text,
            None if record.state() == State::Pending => format!("A human decides it with: {}", gate.apply_command(id)),
            None => String::new(),
        };
        app.output.print(&format!("{sheet}\n{next}"));
    }
    Ok(response.as_ref().filter(|_| wait).map_or(Exit::Done, Exit::of))
}

fn summary(gate: &Gate, record: &Record, sql_chars: usize) -> Json {
    let proposal = &record.proposal;
    json!({
        "status": record.state(),
        "reviewId": proposal.id,
        "connection": proposal.connection,
        "target": proposal.target.to_string(),
        "source": proposal.source,
        "client": proposal.client,
        "created": proposal.created,
        "expires": proposal.expires,
        "purpose": proposal.purpose,
        "sql": text::excerpt(&gate.without_secrets(Some(&proposal.target), record.sql()), sql_chars),
    })
}
