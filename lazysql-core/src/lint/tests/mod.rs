mod cases;
mod files;
mod rules;

use super::{Linter, Settings};
use crate::dialect::Dialect;
use crate::rules::Severity;

/// The default rules, apart from the lock timeout that nearly every example would need.
fn settings() -> Settings {
    let mut settings = Settings::default();
    settings.set_severity("lock_timeout", Severity::Off).unwrap();
    settings
}

/// The rules that the last file of `sql` breaks. A line `-- In a later file:` starts another.
fn found(dialect: &dyn Dialect, settings: Settings, sql: &str) -> Vec<&'static str> {
    let mut linter = Linter::new(dialect, settings).unwrap();
    let files: Vec<_> = sql.split("-- In a later file:").map(|file| linter.lint("1.sql", file)).collect();
    files.last().unwrap().iter().map(|finding| finding.rule).collect()
}
