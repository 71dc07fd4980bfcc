//! Asks a human about an agent's request to add or remove a connection.

use lazysql_connections::{Consent, Pending};
use lazysql_core::driver::Address;
use lazysql_core::{Result, text};

use super::Terminal;
use crate::app::{App, interrupted};
use crate::commands::connection::report;
use crate::output::Exit;

/// Shows the request and carries out the decision. `None` if the human interrupted instead.
pub(crate) async fn confirm(app: &App, terminal: &Terminal, request: &Pending) -> Result<Option<Exit>> {
    let (action, question) = match request.url {
        Some(_) => ("add", "Add it, read-only? (w: with reviewed writes, r: reject) [y/N] "),
        None => ("remove", "Remove it, with its stored password? (r: reject) [y/N] "),
    };
    let reason = request.reason.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
    let client = request.client.as_deref().unwrap_or("an agent");
    terminal.say(&format!("\nRequest {}: {action} a connection\n", text::visible_line(&request.id)));
    for (label, value) in
        [("Asked by", client), ("Reason", &reason), ("Name", &request.name), ("Target", &request.target)]
    {
        terminal.say(&format!("  {label:<11}{}\n", text::visible_line(value)));
    }
    terminal.drop_type_ahead();
    let answer = tokio::select! {
        answer = terminal.ask(question) => answer,
        () = terminal.interrupted(interrupted) => None,
    };
    let Some(answer) = answer.map(|answer| answer.trim().to_lowercase()) else { return Ok(None) };
    let (connections, allow_writes) = (app.connections()?, answer == "w" && request.url.is_some());
    if matches!(answer.as_str(), "r" | "reject") {
        connections.refuse(request, "cli").await?;
        terminal.say("Rejected. Nothing changed.\n");
        return Ok(Some(Exit::Refused));
    }
    if !allow_writes && !matches!(answer.as_str(), "y" | "yes") {
        terminal.say("Nothing changed. The request stays open: apply it again, or answer r to reject it.\n");
        return Ok(Some(Exit::Refused));
    }
    let target = request.url.as_deref().map(|url| app.registry.parse(url)).transpose()?;
    let login = target.filter(|target| !matches!(target.address, Address::File(_))).map(|target| target.login());
    let ask =
        |login: String| terminal.secret(&format!("Password for {} (empty for none): ", text::visible_line(&login)));
    let saved = connections.grant(request, Consent { password: login.and_then(ask), allow_writes }, "cli").await?;
    Ok(Some(report(app, if request.url.is_some() { "Added" } else { "Removed" }, &saved)))
}
