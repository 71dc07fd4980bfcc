//! A team's own CI check, with its policy in code: `cargo run -p ci_lint -- examples/ci_lint/migrations/*.sql`.

use std::error::Error;
use std::process::ExitCode;

use lazysql_core::dialect::Postgres;
use lazysql_core::lint::{Linter, Settings};
use lazysql_core::rules::Severity;
use lazysql_core::text::visible_line;

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let paths: Vec<_> = std::env::args().skip(1).collect();
    if paths.is_empty() {
        return Err("name the migrations, oldest first".into());
    }
    let mut settings = Settings::default();
    settings.set_server_version("15")?;
    settings.set_severity("prefer_timestamptz", Severity::Error)?;
    let mut linter = Linter::new(&Postgres, settings)?;

    let mut status = ExitCode::SUCCESS;
    for path in &paths {
        for finding in linter.lint(path, &std::fs::read_to_string(path)?) {
            let message = visible_line(&finding.message);
            println!("{path}:{}:{}: {}: {message} {}", finding.line, finding.column, finding.rule, finding.help);
            status = ExitCode::FAILURE;
        }
    }
    Ok(status)
}
