//! `lazysql connection test`

use lazysql_connections::doctor::ConnectionReport;
use lazysql_core::config::Resolver;
use lazysql_core::{Result, text};
use serde::Serialize;

use crate::app::App;
use crate::output::Exit;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A connection's name, a URL or a SQLite file; may be left out when there is one connection
    connection: Option<String>,
}

pub(super) async fn run(app: &App, args: Args) -> Result<Exit> {
    let connections = app.connections()?;
    let config = connections.config()?;
    let name = args.connection.map(|name| config.first_name(&name));
    let connection = config.select(name.as_deref(), true, &app.registry)?;
    let report = connections.test(&connection).await;
    Ok(conclude(app, &report, report.error.is_none(), || describe(&report)))
}

/// Prints a report, as JSON after its `status`, or in words.
pub(crate) fn conclude(app: &App, report: &impl Serialize, is_ok: bool, words: impl Fn() -> String) -> Exit {
    #[derive(Serialize)]
    struct Answer<T> {
        status: &'static str,
        #[serde(flatten)]
        report: T,
    }
    if app.output.json {
        app.output.print_json(&Answer { status: if is_ok { "ok" } else { "error" }, report });
    } else {
        app.output.print(&words());
    }
    if is_ok { Exit::Done } else { Exit::Failed }
}

/// One check, on a line of its own.
fn line(verdict: &str, subject: &str, detail: &str) -> String {
    format!("  {verdict:<8}{subject:<8}{}\n", text::visible_line(detail))
}

pub(crate) fn describe(report: &ConnectionReport) -> String {
    let title =
        if report.name == report.target { report.name.clone() } else { format!("{}: {}", report.name, report.target) };
    let mut words = format!("{}\n", text::visible_line(&title));
    for step in &report.steps {
        words += &line(if step.ok { "ok" } else { "FAILED" }, &text::name_of(&step.stage), &step.detail);
    }
    words.extend(report.error.iter().flat_map(|error| &error.help).map(|help| line("", "", help)));
    words.extend(report.warnings.iter().map(|warning| format!("  warning {}\n", text::visible_line(warning))));
    if let Some(sql) = report.login.as_ref().and_then(|login| login.least_privilege_sql.as_ref()) {
        words += "  For a login that can only read, an administrator can run:\n";
        words.extend(sql.lines().map(|statement| format!("    {}\n", text::visible_line(statement))));
    }
    words
}
