//! `lazysql register`

use std::path::PathBuf;

use lazysql_core::config_edit::{Access, Action, Attempt, Change, Host, Mode, Registrar, Registration, Scope, Tool};
use lazysql_core::render::table;
use lazysql_core::{Error, Result, Value, text};
use serde_json::json;

use crate::app::App;
use crate::output::Exit;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// claude-code, claude-desktop, cursor, opencode, kiro, copilot, codex, gemini, zed or devin. Without one, list
    /// the tools found
    tool: Option<String>,
    /// Allow only these connections [default: all]
    #[arg(long, value_name = "A,B", value_delimiter = ',', requires = "tool")]
    connections: Option<Vec<String>>,
    /// Refuse every write, instead of sending it to review
    #[arg(long, requires = "tool")]
    read_only: bool,
    #[command(flatten)]
    place: Place,
}

/// The options that `unregister` shares.
#[derive(clap::Args)]
pub(super) struct Place {
    /// Use this project's settings instead of the user's
    #[arg(long, value_name = "DIR")]
    workspace: Option<PathBuf>,
    /// Show the change as a diff, and write nothing
    #[arg(long, requires = "tool")]
    dry_run: bool,
}

impl Place {
    pub(super) fn scope(&self) -> Result<Scope> {
        self.workspace.as_deref().map_or(Ok(Scope::User), Scope::workspace)
    }

    pub(super) fn mode(&self) -> Mode {
        if self.dry_run { Mode::DryRun } else { Mode::Write }
    }

    /// Says what happened to each file, and then the `notes`.
    pub(super) fn report(&self, app: &App, tool: Tool, changes: &[Change], notes: &[String]) -> Exit {
        if app.output.json {
            let report =
                json!({"status": "ok", "tool": tool, "dryRun": self.dry_run, "changes": changes, "notes": notes});
            app.output.print_json(&report);
            return Exit::Done;
        }
        for change in changes {
            let (done, planned, at) = match change.action {
                Action::Added => ("Added", "Would add", "to"),
                Action::Updated => ("Updated", "Would update", "in"),
                Action::Removed => ("Removed", "Would remove", "from"),
                Action::Unchanged => ("Nothing to change for", "Nothing to change for", "in"),
            };
            let verb = if self.dry_run { planned } else { done };
            app.output.print(&format!("{verb} lazy-sql {at} {}", change.file.display()));
            if self.dry_run {
                app.output.print(&change.diff);
            }
            if let Some(backup) = &change.backup {
                app.output.print(&format!("The original is kept as {}", backup.display()));
            }
        }
        app.output.print(&notes.join("\n"));
        Exit::Done
    }
}

pub(super) fn registrar(app: &App) -> Result<Registrar> {
    Ok(Registrar::new(Host::from_process(), &app.environment.data_dir()?))
}

pub(super) fn run(app: &App, args: &Args) -> Result<Exit> {
    let (registrar, scope) = (registrar(app)?, args.place.scope()?);
    let Some(tool) = &args.tool else {
        return Ok(list(app, &registrar.overview(&scope)?));
    };
    let tool: Tool = tool.parse()?;
    let connections = app.connections()?;
    let launch = connections.launch(&Host::from_process(), &scope, args.connections.as_deref(), args.read_only)?;
    let (changes, narrower, caveats) = match registrar.attempt(tool, &scope, &launch, args.place.mode())? {
        Attempt::Done { changes, narrower, caveats } => (changes, narrower, caveats),
        Attempt::ByHand { problem, snippet } => return Ok(offer_snippet(app, problem, &snippet)),
    };
    let mut notes = vec![format!("Access: {}.", launch.access)];
    notes.extend(
        narrower.map(|old| format!("That is more than before ({old}). To keep a limit, give its option again.")),
    );
    notes.extend(caveats);
    if connections.names_in(&scope)?.is_empty() {
        notes.push("There is no connection yet. Add one with: lazysql connection add NAME URL".into());
    }
    if !args.place.dry_run && changes.iter().any(|change| change.action != Action::Unchanged) {
        notes.push(tool.next_step(&scope));
    }
    Ok(args.place.report(app, tool, &changes, &notes))
}

fn offer_snippet(app: &App, error: Error, snippet: &str) -> Exit {
    if app.output.json {
        let mut report = json!({"status": "error"});
        let fields = json!(error).as_object().cloned().unwrap_or_default();
        fields.into_iter().chain([("snippet".into(), snippet.into())]).for_each(|(key, value)| report[key] = value);
        app.output.print_json(&report);
    } else {
        app.output.fail(error);
        app.output.remark("Or merge this into the file yourself:");
        app.output.print(snippet);
    }
    Exit::Usage
}

fn list(app: &App, shown: &[Registration]) -> Exit {
    if app.output.json {
        app.output.print_json(&shown);
    } else if shown.is_empty() {
        let names = Tool::ALL.map(|tool| tool.to_string()).join(", ");
        app.output.print(&format!("No AI tool was found. `lazysql register TOOL` works anyway, for: {names}."));
    } else {
        let row = |entry: &Registration| {
            let state = text::name_of(&entry.state).replace('_', " ");
            let access = entry.access.as_ref().map(Access::to_string).unwrap_or_default();
            [entry.tool.to_string(), state, access, entry.file.display().to_string()]
                .map(|cell| Value::from(cell.as_str()))
                .to_vec()
        };
        app.output.print(&table(&["tool", "state", "access", "file"], &shown.iter().map(row).collect::<Vec<_>>()));
        for entry in shown {
            entry.problem.iter().for_each(|problem| app.output.print(&format!("{}: {problem}", entry.tool)));
        }
    }
    Exit::Done
}
