use crate::rules::{Report, Rule, Scope, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "pragma_in_transaction",
    summary: "PRAGMA foreign_keys inside a transaction.",
    reason: "It does nothing there, so a table rebuild that relies on it deletes the rows that cascade.",
    help: "Run it before the transaction begins. If the runner wraps the file in one, opt out of that.",
    bad: "BEGIN;\nPRAGMA foreign_keys = OFF;\nCOMMIT;",
    good: "PRAGMA foreign_keys = OFF;\nBEGIN;\nCOMMIT;\nPRAGMA foreign_keys = ON;",
    evidence: "Tested on SQLite.",
    scope: Scope::Files,
    needs: &[Trait::Pragmas],
    check,
    ..Rule::ERROR
};

fn check(step: &Step<'_>, report: &mut Report) {
    if step.script.in_transaction() && step.settings().iter().any(|setting| setting.name == "foreign_keys") {
        report.add(step.whole(), "PRAGMA foreign_keys does nothing inside a transaction.");
    }
}
