//! `lazysql connection`

mod discover;
mod export;
mod import;
mod save;
pub(super) mod test;

use lazysql_connections::Saved;
use lazysql_core::{Result, text};

use crate::app::App;
use crate::output::Exit;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Save a connection, and test it
    Add(save::Add),
    /// Change a connection
    Edit(save::Edit),
    /// Remove a connection, and its password from the keyring
    Remove(Name),
    /// Let a connection be used again
    Enable(Name),
    /// Keep a connection, but refuse every use of it
    Disable(Name),
    /// Connect step by step, and show the server and the login
    Test(test::Args),
    /// Find the database servers on this machine
    Discover,
    /// Add the connections in an export of lazysql or LAZY SQL
    Import(import::Args),
    /// Write all connections as JSON
    Export(export::Args),
}

pub(super) async fn run(app: &App, command: Command) -> Result<Exit> {
    match command {
        Command::Add(args) => save::add(app, args).await,
        Command::Edit(args) => save::edit(app, args),
        Command::Remove(args) => Ok(report(app, "Removed", &app.connections()?.remove(&args.name)?)),
        Command::Enable(args) => Ok(report(app, "Enabled", &app.connections()?.set_enabled(&args.name, true)?)),
        Command::Disable(args) => Ok(report(app, "Disabled", &app.connections()?.set_enabled(&args.name, false)?)),
        Command::Discover => discover::run(app).await,
        Command::Import(args) => import::run(app, &args),
        Command::Export(args) => export::run(app, &args),
        Command::Test(args) => test::run(app, args).await,
    }
}

#[derive(clap::Args)]
pub(crate) struct Name {
    /// The connection's name
    name: String,
}

/// Says that a connection was `changed`, such as `Added`.
pub(crate) fn report(app: &App, changed: &str, saved: &Saved) -> Exit {
    test::conclude(app, saved, true, || describe(changed, saved))
}

fn describe(changed: &str, saved: &Saved) -> String {
    let target = saved.target.as_ref().map(|target| format!(": {target}")).unwrap_or_default();
    lines([format!("{changed} {}{target}", saved.name)].iter().chain(&saved.notes))
}

/// Each text on one line of its own.
pub(super) fn lines<'a>(texts: impl IntoIterator<Item = &'a String>) -> String {
    texts.into_iter().map(|line| format!("{}\n", text::visible_line(line))).collect()
}
