//! The `lazysql` command, as a library, so that a `main` with more drivers gets the whole shell and MCP server:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     lazysql_cli::run(lazysql_drivers::registry())
//! }
//! ```

mod app;
mod commands;
mod export;
#[cfg(unix)]
mod hardened;
mod input;
mod output;
mod terminal;

use std::process::ExitCode;

use clap::Parser;
use lazysql_core::driver::Registry;
use lazysql_core::{Code, Error};

use crate::app::App;
use crate::output::{Exit, Output};

/// The gate between AI coding tools and databases: reads run at once, and writes wait for a human.
#[derive(Parser)]
#[command(name = "lazysql", version, after_help = EXIT_HELP)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

/// Idle threads take work in turns, so with a longer life a steady trickle of writes keeps ever more of them alive.
const IDLE_THREAD: std::time::Duration = std::time::Duration::from_millis(50);

const EXIT_HELP: &str = "Exit status: 0 done, 1 the SQL failed, 2 usage or config, 3 refused by the gate.";

/// Runs the command in this process's arguments, with these drivers.
pub fn run(registry: Registry) -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(usage) => return report_usage(&usage).into(),
    };
    let output = Output { json: cli.json };
    // One thread is quickest for calls that mostly wait; SQLite and the disk have threads of their own.
    let runtime =
        match tokio::runtime::Builder::new_current_thread().thread_keep_alive(IDLE_THREAD).enable_all().build() {
            Ok(runtime) => runtime,
            Err(cause) => return output.fail(Error::new(Code::Storage, format!("can't start: {cause}"))).into(),
        };
    let app = App::new(registry, output);
    #[cfg(unix)]
    let app = app.and_then(|app| hardened::enter(app, cli.command.part()));
    let ran = app.and_then(|app| {
        let (logs, ran) = (cli.command.logs(), runtime.block_on(cli.command.run(&app)));
        if logs {
            commands::prune::start_if_due(&app);
        }
        ran
    });
    // A thread may still be blocked on standard input.
    runtime.shutdown_background();
    ran.unwrap_or_else(|error| output.fail(error)).into()
}

fn report_usage(usage: &clap::Error) -> Exit {
    let arguments: Vec<_> =
        std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned()).collect();
    let mut text = usage.render().to_string();
    // clap repeats the argument that it refuses, which may be a URL with a password.
    let values = arguments
        .iter()
        .map(|a| a.split_once('=').filter(|_| a.starts_with("--")).map_or(a.as_str(), |(_, value)| value));
    for secret in values.filter(|value| value.len() > 4 && value.contains(['@', '='])) {
        text = text.replace(secret, "…");
    }
    let output = Output { json: arguments.iter().any(|argument| argument == "--json") };
    if !usage.use_stderr() {
        output.print(&text);
        return Exit::Done;
    }
    if output.json {
        let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        return output.fail(Error::new(Code::InvalidArgument, cause).help("see `lazysql --help`"));
    }
    output.remark(&text);
    Exit::Usage
}
