//! `lazysql apply`

use std::collections::HashSet;
use std::time::Duration;

use lazysql_core::gate::Gate;
use lazysql_core::review::{Answer, Approver, Decision, Review, Stage, State};
use lazysql_core::{Code, Error, Result, Status};

use crate::app::{App, interrupted, interruptible};
use crate::output::Exit;
use crate::terminal::Terminal;
use crate::terminal::request::confirm;

const WATCH_INTERVAL: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub(crate) struct Args {
    /// The review's id
    id: Option<String>,
    /// Stay, and present each review as it arrives
    #[arg(long)]
    watch: bool,
}

pub(super) async fn run(app: &App, args: Args) -> Result<Exit> {
    let gate = app.gate()?;
    let request = app.connections()?.requests()?.into_iter().find(|request| Some(&request.id) == args.id.as_ref());
    if let Some(id) = args.id.as_ref().filter(|_| request.is_none()) {
        // A wrong id is the likelier mistake, so it is reported first.
        gate.record(id).await?;
    }
    let terminal = Terminal::open(args.watch).ok_or_else(|| {
        Error::new(Code::NeedsReview, "a review is decided by a human at a terminal, and there is none here")
            .help("nothing ran; the user must run this command in their own terminal, and an agent must not")
    })?;
    let exit = match &args.id {
        _ if let Some(request) = &request => {
            confirm(app, &terminal, request).await.map(|exit| exit.unwrap_or(Exit::Refused))
        }
        Some(id) => present(app, &gate, &terminal, id).await.map(|exit| exit.unwrap_or(Exit::Refused)),
        None => watch(app, &gate, &terminal).await,
    };
    gate.shutdown().await;
    exit
}

/// Shows one review and carries out the decision. `None` if the reviewer interrupted instead.
pub(super) async fn present(app: &App, gate: &Gate, terminal: &Terminal, id: &str) -> Result<Option<Exit>> {
    let ask = async {
        let review = open(gate, terminal, id).await?;
        review.check_approvable()?;
        let answer = tokio::select! {
            answer = terminal.present(&review) => answer,
            decided = gate.decided(review.proposal()) => {
                terminal.say("\n");
                return Err(decided.err().unwrap_or(gate.record(id).await?.already_decided()));
            }
        };
        Ok((review, answer))
    };
    let (review, answer) = tokio::select! {
        asked = ask => asked?,
        () = terminal.interrupted(interrupted) => return Ok(None),
    };
    let decision = match answer {
        Answer::Decided(decision) => decision,
        Answer::Unavailable => return Ok(None),
        Answer::Deferred => {
            terminal.say(&format!("Nothing ran. Review {id} stays open: apply it again, or answer r to reject it.\n"));
            return Ok(Some(Exit::Refused));
        }
    };
    if !matches!(decision, Decision::Reject(_)) {
        terminal.say("Running. Ctrl-C cancels.\n");
    }
    let response = interruptible(gate.decide(&review, decision), || review.cancel()).await?;
    if response.status == Status::Rejected && !app.output.json {
        terminal.say("Rejected. Nothing ran.\n");
        return Ok(Some(Exit::Refused));
    }
    let is_undoable = response.undoable == Some(true);
    let exit = app.output.report(response);
    if is_undoable && !app.output.json {
        terminal.say(&format!("To take it back: {}\n", gate.undo_command(id)));
    }
    Ok(Some(exit))
}

async fn open(gate: &Gate, terminal: &Terminal, id: &str) -> Result<Review> {
    match gate.open_review(id, None).await {
        Err(missing) if missing.code == Code::SecretNeeded => {
            let target = gate.record(id).await?.proposal.target;
            gate.open_review(id, Some(terminal.password(&target).ok_or(missing)?)).await
        }
        opened => opened,
    }
}

async fn watch(app: &App, gate: &Gate, terminal: &Terminal) -> Result<Exit> {
    let _watching = gate.watch_reviews().await?;
    let mut seen = HashSet::new();
    terminal.say("Waiting for reviews. Ctrl-C stops.\n");
    loop {
        for id in arrivals(app, gate, &mut seen).await? {
            match by_grant_or_present(app, gate, terminal, &id).await {
                Ok(None) => return Ok(Exit::Done),
                Ok(Some(_)) => {}
                Err(error) => drop(app.output.fail(error)),
            }
            terminal.say("\nWaiting for reviews.\n");
            terminal.list_grants(gate);
        }
        for request in app.connections()?.requests()?.iter().filter(|request| seen.insert(request.id.clone())) {
            match confirm(app, terminal, request).await {
                Ok(None) => return Ok(Exit::Done),
                Ok(Some(_)) => {}
                Err(error) => drop(app.output.fail(error)),
            }
            terminal.say("\nWaiting for reviews.\n");
        }
        tokio::select! {
            () = tokio::time::sleep(WATCH_INTERVAL) => {}
            () = terminal.end_grants_on_enter(gate) => {}
            () = interrupted() => return Ok(Exit::Done),
        }
    }
}

async fn by_grant_or_present(app: &App, gate: &Gate, terminal: &Terminal, id: &str) -> Result<Option<Exit>> {
    match terminal.run_by_grant(gate, id).await? {
        Some(response) => Ok(Some(app.output.report(response))),
        None => present(app, gate, terminal, id).await,
    }
}

/// The pending reviews that haven't been presented yet, oldest first.
async fn arrivals(app: &App, gate: &Gate, seen: &mut HashSet<String>) -> Result<Vec<String>> {
    let mut pending = Vec::new();
    for id in gate.review_ids().await? {
        if seen.contains(&id) {
            continue;
        }
        // A review that is still being stored has no stage yet.
        let Ok(stage) = gate.review_stage(&id).await else { continue };
        if matches!(stage, Stage::Awaited | Stage::Unattended) {
            match gate.record(&id).await {
                Ok(record) if record.state() == State::Pending => pending.push((record.proposal.created, id.clone())),
                Ok(_) => {}
                Err(error) => app.output.remark(&format!("warning: {error}")),
            }
        }
        seen.insert(id);
    }
    pending.sort();
    Ok(pending.into_iter().map(|(_, id)| id).collect())
}
