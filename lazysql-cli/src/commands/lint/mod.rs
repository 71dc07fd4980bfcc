//! `lazysql lint`

mod config;
mod files;
mod report;
mod sarif;

use std::io::IsTerminal;
use std::path::PathBuf;

use lazysql_core::lint::{self, Linter};
use lazysql_core::{Code, Error, Result, rules};

use self::config::Project;
use self::report::{Format, Report};
use crate::app::App;
use crate::output::Exit;

#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 clean, 1 findings, 2 it couldn't run or found no file.")]
pub(crate) struct Args {
    /// SQL files, and folders to search for them; `-` or nothing reads standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// postgres, mysql, mssql or sqlite; without it, `dialect` under [lint] in .lazy-sql.toml
    #[arg(long, short)]
    dialect: Option<String>,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
    /// Set a rule to off, warning or error; may be repeated
    #[arg(long = "rule", value_name = "RULE=SEVERITY")]
    rules: Vec<String>,
    /// The oldest server that the files must run on, such as 15 or 8.0
    #[arg(long, value_name = "VERSION")]
    server_version: Option<String>,
    /// The runner wraps each file in a transaction; --transaction=false says that it never does
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    transaction: Option<bool>,
    /// The path to report for standard input
    #[arg(long, value_name = "PATH", default_value = "<stdin>")]
    stdin_name: String,
    /// Describe a rule, or list them all
    #[arg(long, value_name = "RULE", num_args = 0..=1, conflicts_with = "paths")]
    explain: Option<Option<String>>,
    /// Print the reference of every rule, in Markdown
    #[arg(long, conflicts_with_all = ["paths", "explain"])]
    reference: bool,
}

pub(super) fn run(app: &App, args: Args) -> Result<Exit> {
    if args.reference {
        app.output.print(&lint::reference());
        return Ok(Exit::Done);
    } else if let Some(id) = &args.explain {
        return explain(app, id.as_deref());
    }
    let mut project = Project::find()?;
    let settings = &mut project.settings;
    settings.transaction = args.transaction.or(settings.transaction);
    args.server_version.as_deref().map_or(Ok(()), |version| settings.set_server_version(version))?;
    for rule in &args.rules {
        let (id, severity) = rule.split_once('=').ok_or_else(|| {
            Error::new(Code::InvalidArgument, "--rule needs a severity").help("write it like --rule drop=off")
        })?;
        settings.set_severity(id, severity.parse()?)?;
    }
    let dialect = args.dialect.as_ref().or(project.dialect.as_ref()).ok_or_else(|| {
        Error::new(Code::InvalidArgument, "no dialect is given")
            .help("pass --dialect postgres, mysql, mssql or sqlite, or set `dialect` under [lint] in .lazy-sql.toml")
    })?;
    let mut linter = Linter::new(app.dialect(dialect)?, project.settings.clone())?;
    let mut report = Report::new(app.output, args.format);

    let no_input = || Error::new(Code::InvalidArgument, "there is no SQL to lint").help("name a file or a folder");
    let (dashes, paths): (Vec<_>, Vec<_>) = args.paths.into_iter().partition(|path| path.as_os_str() == "-");
    let mut series = None;
    let files = files::find(&paths)?;
    for path in files.iter().filter(|path| !project.excludes(path)) {
        if series.replace(files::series(path)) != Some(files::series(path)) {
            linter.forget();
        }
        let name = files::display(path);
        report.add(&name, files::lint(&mut linter, &name, std::fs::File::open(path))?.0);
    }
    if paths.is_empty() || !dashes.is_empty() {
        if dashes.is_empty() && std::io::stdin().is_terminal() {
            return Err(no_input());
        }
        let (findings, bytes) = files::lint(&mut linter, &args.stdin_name, Ok(std::io::stdin().lock()))?;
        // An empty list of files from a shell must not pass for a clean one.
        if bytes == 0 && dashes.is_empty() {
            return Err(no_input());
        }
        report.add(&args.stdin_name, findings);
    }
    Ok(report.finish())
}

fn explain(app: &App, id: Option<&str>) -> Result<Exit> {
    let as_json = |rule: &rules::Rule| {
        let rules::Rule { id, severity, summary, reason, help, .. } = rule;
        serde_json::json!({"rule": id, "severity": severity, "summary": summary, "reason": reason, "help": help})
    };
    match id.map(rules::find).transpose()? {
        Some(rule) if app.output.json => app.output.print_json(&as_json(rule)),
        Some(rule) => app.output.print(&lint::explain(rule)),
        None if app.output.json => app.output.print_json(&rules::all().map(as_json).collect::<Vec<_>>()),
        None => {
            let line = |rule: &rules::Rule| format!("{:<26} {:<8} {}\n", rule.id, rule.severity.name(), rule.summary);
            app.output.print(&rules::all().map(line).collect::<String>());
        }
    }
    Ok(Exit::Done)
}
