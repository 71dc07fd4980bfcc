//! `lazysql prune`

use std::process::{Command, Stdio};

use lazysql_core::retention::{self, Timing};
use lazysql_core::{Result, text};

use crate::app::App;
use crate::output::Exit;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Count only the days that lazysql has seen pass, as its own daily sweep does
    #[arg(long)]
    witnessed: bool,
}

pub(super) fn run(app: &App, args: &Args) -> Result<Exit> {
    let timing = if args.witnessed { Timing::Witnessed } else { Timing::ByTheClock };
    let swept = retention::sweep(&app.environment.data_dir()?, timing)?;
    if app.output.json {
        app.output.print_json(&swept);
    } else {
        let (log, reviews, undos) = (text::size(swept.log_bytes), swept.reviews, swept.undos);
        app.output.print(&format!("Removed {log} of the log, {reviews} review(s) and the rows of {undos} undo(s)."));
    }
    Ok(Exit::Done)
}

/// Leaves the day's sweep to a process of its own, so that no command waits for it.
pub(crate) fn start_if_due(app: &App) {
    if app.environment.data_dir().is_ok_and(|dir| retention::is_due(&dir))
        && let Ok(program) = std::env::current_exe()
    {
        let mut command = Command::new(program);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command.args(["prune", "--witnessed"]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let _ = command.spawn();
    }
}
