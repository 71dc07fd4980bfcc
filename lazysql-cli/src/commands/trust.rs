//! `lazysql trust`

use lazysql_connections::{CATALOG, Grant};
use lazysql_core::{Code, Error, Result};
use serde_json::json;

use super::connection::lines;
use super::connection::test::conclude;
use crate::app::App;
use crate::output::Exit;
use crate::terminal::Terminal;

#[derive(clap::Args)]
#[group(multiple = false)]
pub(crate) struct Args {
    /// Only show what trusting it would allow
    #[arg(long)]
    dry_run: bool,
    /// Stop trusting it
    #[arg(long)]
    revoke: bool,
}

pub(super) async fn run(app: &App, args: &Args) -> Result<Exit> {
    let connections = app.connections()?;
    let catalog = connections.catalog()?.ok_or_else(|| {
        Error::new(Code::InvalidArgument, format!("there is no {CATALOG} in this folder or a parent"))
            .help("run this inside the project")
    })?;
    let path = catalog.path.display().to_string();
    if args.revoke {
        connections.distrust(&catalog.path)?;
        let words = || lines(&[format!("{path} is no longer trusted.")]);
        return Ok(conclude(app, &json!({"path": path, "trusted": false}), true, words));
    }
    let grants = connections.grants(&catalog)?;
    let mut shown = lines([&path]) + &grants.iter().map(describe).collect::<String>();
    if let Some(terminal) = Terminal::open(false).filter(|_| !args.dry_run) {
        terminal.say(&std::mem::take(&mut shown));
        let answer = terminal.ask("Trust this content? [y/N] ").await.unwrap_or_default();
        if !matches!(answer.trim().to_lowercase().as_str(), "y" | "yes") {
            terminal.say("Nothing changed.\n");
            return Ok(Exit::Refused);
        }
    }
    if !args.dry_run {
        connections.trust(&catalog)?;
        shown += "Trusted, until its content changes.\n";
    }
    let trusted = !args.dry_run || catalog.trust == lazysql_core::config::Trust::Trusted;
    Ok(conclude(app, &json!({"path": path, "trusted": trusted, "connections": grants}), true, || shown.clone()))
}

fn describe(grant: &Grant) -> String {
    let mut facts = vec![format!("  {}: {}", grant.name, grant.target)];
    facts.extend(grant.replaces.iter().map(|own| format!("    takes the name of your own {own}")));
    facts.extend(grant.variables.iter().map(|name| format!("    uses the value of {name}")));
    facts.extend(grant.command.iter().map(|command| format!("    RUNS on this machine: {command}")));
    lines(&facts)
}
