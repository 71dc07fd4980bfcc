use crate::rules::{Report, Rule, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "alter_ignore",
    summary: "An ALTER IGNORE TABLE.",
    reason: "Rows that break a new unique key are deleted, and values that don't fit are changed, without an error.",
    help: "Find and settle the duplicates first, then use a plain ALTER TABLE.",
    bad: "ALTER IGNORE TABLE users ADD UNIQUE (email);",
    good: "ALTER TABLE users ADD UNIQUE (email);",
    evidence: "Tested on MariaDB. MySQL has no such statement.",
    needs: &[Trait::CopyingAlter],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    if step.verb == "alter" && step.tokens.has(1, "[online] ignore table") {
        report.add(step.tokens.slice(0..3).whole(), "IGNORE deletes the rows that don't satisfy the new definition.");
    }
}
