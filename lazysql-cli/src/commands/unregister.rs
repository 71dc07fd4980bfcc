//! `lazysql unregister`

use lazysql_core::Result;
use lazysql_core::config_edit::{State, Tool};

use super::register::{Place, registrar};
use crate::app::App;
use crate::output::Exit;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// claude-code, claude-desktop, cursor, opencode, kiro, copilot, codex, gemini, zed or devin
    tool: String,
    #[command(flatten)]
    place: Place,
}

pub(super) fn run(app: &App, args: &Args) -> Result<Exit> {
    let (registrar, scope, tool) = (registrar(app)?, args.place.scope()?, args.tool.parse::<Tool>()?);
    let changes = registrar.unregister(tool, &scope, args.place.mode())?;
    // Whoever takes a tool's access away must learn that it still has some.
    let others = registrar.scopes().into_iter().filter(|other| *other != scope);
    let remaining = others.filter_map(|other| registrar.status(tool, &other).ok());
    let notes: Vec<_> = remaining
        .filter(|other| other.state == State::Registered)
        .map(|other| format!("{} still has lazy-sql in {}", tool.title(), other.file.display()))
        .collect();
    Ok(args.place.report(app, tool, &changes, &notes))
}
