use crate::classify::Placement;
use crate::rules::{Report, Rule, Scope, Step};

pub(crate) static RULE: Rule = Rule {
    id: "not_atomic",
    summary: "A statement that a later failure can't undo.",
    reason: "It commits, or can't be part of a transaction, so a script that fails after it stays half done.",
    help: "Send it by itself.",
    bad: "VACUUM;",
    scope: Scope::Reviews,
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    let cause = match step.verdict {
        Some(verdict) if verdict.placement == Placement::Standalone => "This statement can't be part of a transaction",
        Some(verdict) if verdict.may_commit => "The code that this statement runs may commit",
        _ => return,
    };
    report.add(step.whole(), format!("{cause}: if it or a later one fails, what has run so far stays."));
}
