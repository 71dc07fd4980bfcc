//! `lazysql completions`

use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;

use crate::app::App;
use crate::output::Exit;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The shell that will load the script
    shell: Shell,
}

pub(super) fn run(app: &App, args: &Args) -> Exit {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "lazysql", &mut script);
    let script = String::from_utf8_lossy(&script);
    if app.output.json {
        app.output.print_json(&json!({"status": "ok", "shell": args.shell.to_string(), "script": script}));
    } else {
        app.output.print(&script);
    }
    Exit::Done
}
