use crate::rules::locks;
use crate::rules::{Report, Rule, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "statement_timeout",
    summary: "A strong lock on an existing table, with no statement timeout set before it.",
    reason: "Nothing bounds how long the lock is held.",
    help: "Set statement_timeout at the top of the file.",
    bad: "ALTER TABLE orders ADD COLUMN note text;",
    good: "SET statement_timeout = '30s';\nALTER TABLE orders ADD COLUMN note text;",
    is_said_once: true,
    needs: &[Trait::Concurrently],
    check,
    ..Rule::OFF
};

fn check(step: &Step<'_>, report: &mut Report) {
    if locks::takes_strong_lock(step) && !step.script.is_bounded("statement_timeout", "0") {
        report.add(step.whole(), "No statement timeout is set, so nothing bounds how long this holds its lock.");
    }
}
