//! What the checks of the linter's claims share: each runs a statement on a real engine, and lints it too.

use lazysql::dialect::Dialect;
use lazysql::lint::{Linter, Settings};

/// The rules that `sql` breaks, as the migration that follows `schema`.
pub fn rules(dialect: &dyn Dialect, schema: &str, sql: &str) -> Vec<&'static str> {
    let mut linter = Linter::new(dialect, Settings::default()).unwrap();
    linter.lint("1.sql", schema);
    let rules: Vec<_> = linter.lint("2.sql", sql).iter().map(|finding| finding.rule).collect();
    assert!(!rules.contains(&"not_understood"), "{sql}");
    rules
}
