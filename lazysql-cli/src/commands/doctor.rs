//! `lazysql doctor`

use lazysql_connections::doctor::{Permissions, Report};
use lazysql_core::config_edit::{Host, State};
use lazysql_core::{Error, Result, text};

use super::connection::test::{conclude, describe};
use crate::app::App;
use crate::output::Exit;

pub(super) async fn run(app: &App) -> Result<Exit> {
    let connections = app.connections()?;
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut report = connections.doctor(Host::from_process()).await;
    #[cfg(unix)]
    {
        report.hardened_warnings = crate::hardened::warnings(&connections).await;
    }
    let exit = conclude(app, &report, report.is_healthy(), || words(&report));
    Ok(if report.config_error.is_some() { Exit::Usage } else { exit })
}

fn line(verdict: &str, detail: &str) -> String {
    format!("  {verdict:<8}{}\n", text::visible_line(detail))
}

fn failure(error: &Error) -> String {
    line("FAILED", &error.message) + &error.help.as_deref().map(|help| line("", help)).unwrap_or_default()
}

fn storage(Report { usage, retention, .. }: &Report) -> String {
    let (log, reviews) = (text::size(usage.log_bytes), text::size(usage.review_bytes));
    let sizes =
        format!("the log takes {log} for {} day(s), and {} review(s) take {reviews}", usage.log_days, usage.reviews);
    let mut words = "\nStorage\n".to_owned() + &line("ok", &sizes);
    if let Some(retention) = retention {
        let kept = |days: Option<u16>| days.map_or("for ever".to_owned(), |days| format!("for {days} days"));
        let reads = retention.reads_days.into_iter().chain(retention.writes_days).min();
        words += &line("", &format!("reads are kept {}, and writes {}", kept(reads), kept(retention.writes_days)));
    }
    words + &usage.warning().map(|warning| line("warning", &warning.to_string())).unwrap_or_default()
}

fn words(report: &Report) -> String {
    let mut words = format!("lazysql {}\n\nConfig\n", report.version);
    match &report.config_error {
        Some(error) => words += &failure(error),
        None => {
            let verdict = |exists| if exists { "ok" } else { "absent" };
            words.extend(report.config.iter().map(|path| line(verdict(path.exists()), &path.to_string_lossy())));
            if report.connections.is_empty() && report.disabled.is_empty() {
                words += &line("", "There is no connection yet; run: lazysql connection add NAME URL");
            }
        }
    }
    words += "\nPermissions\n";
    let Permissions { shared, unwritable, .. } = &report.permissions;
    words.extend(unwritable.iter().map(failure));
    words.extend(shared.iter().map(|problem| line("warning", &problem.to_string())));
    if shared.is_empty() && unwritable.is_empty() {
        words += &line("ok", "only you can open the data folder");
    }
    words += &storage(report);
    if let Some(warnings) = &report.hardened_warnings {
        words += "\nHardened mode\n";
        words.extend(warnings.iter().map(|warning| line("warning", warning)));
        words.extend(warnings.is_empty().then(|| line("ok", "no way around sudo was found")));
    }
    words.extend(report.connections.iter().map(|connection| format!("\n{}", describe(connection))));
    words.extend(report.disabled.iter().map(|name| format!("\n{name}: disabled, so not tested\n")));

    words += "\nAI tools\n";
    for registration in &report.registrations {
        let title = registration.tool.title();
        words += &match (&registration.problem, registration.state) {
            (Some(problem), State::Disabled) => line("warning", &problem.to_string()),
            (Some(problem), _) => failure(problem),
            (None, State::NotRegistered) => {
                line("absent", &format!("{title}; run: {}", registration.register_command()))
            }
            (None, _) => line("ok", &format!("{title}, in {}", registration.file.display())),
        };
    }
    if report.registrations.is_empty() {
        words += &line("", "None was found; run: lazysql register TOOL");
    }
    words
}
