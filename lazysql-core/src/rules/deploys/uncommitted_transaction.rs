use crate::rules::{Later, Report, Rule, Scope, Step};
use crate::syntax::Command;

pub(crate) static RULE: Rule = Rule {
    id: "uncommitted_transaction",
    summary: "A BEGIN that nothing ends.",
    reason: "The work is rolled back when the connection closes, though the migration seems to have run.",
    help: "End the file with COMMIT.",
    bad: "BEGIN TRANSACTION;\nINSERT INTO tags (name) VALUES ('new');",
    good: "BEGIN TRANSACTION;\nINSERT INTO tags (name) VALUES ('new');\nCOMMIT;",
    scope: Scope::Files,
    check,
    ..Rule::ERROR
};

fn check(step: &Step<'_>, report: &mut Report) {
    if matches!(step.command, Command::Begin) && !step.script.in_transaction() {
        report.add(step.whole(), "This transaction is never committed.").unless(Later::End);
    }
}
