//! `lazysql connection import`

use std::path::PathBuf;

use lazysql_connections::{ImportOptions, OnClash};
use lazysql_core::Result;

use crate::app::App;
use crate::output::Exit;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The JSON file
    file: PathBuf,
    /// What to do with a name that is taken
    #[arg(long, alias = "on-conflict", default_value = "skip", value_parser = ["skip", "overwrite", "keep-both"])]
    on_clash: String,
    /// Take password commands, which will run on this machine
    #[arg(long)]
    allow_commands: bool,
}

pub(super) fn run(app: &App, args: &Args) -> Result<Exit> {
    let on_clash = match args.on_clash.as_str() {
        "overwrite" => OnClash::Overwrite,
        "keep-both" => OnClash::KeepBoth,
        _ => OnClash::Skip,
    };
    let done =
        app.connections()?.import(&args.file, ImportOptions { on_clash, allow_commands: args.allow_commands })?;
    let groups = [
        ("Imported", &done.imported),
        ("Overwritten", &done.overwritten),
        ("Added under a new name", &done.renamed),
        ("Skipped, since the name is taken", &done.skipped),
    ];
    let groups = groups.iter().filter(|(_, names)| !names.is_empty());
    let said = groups.map(|(what, names)| format!("{what}: {}", names.join(", "))).reduce(|a, b| format!("{a}\n{b}"));
    let said = said.unwrap_or_else(|| "The file has no connections.".to_owned());
    Ok(super::test::conclude(app, &done, true, || format!("{said}\n{}", super::lines(&done.notes))))
}
