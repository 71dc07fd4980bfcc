use crate::rules::{Report, Rule, Step, Trait};
use crate::syntax::Change;

pub(crate) static RULE: Rule = Rule {
    id: "no_where",
    summary: "An UPDATE or DELETE without a WHERE.",
    reason: "It changes every row of the table.",
    help: "Add a WHERE that names the rows. If all of them are meant, silence the rule for this statement.",
    bad: "DELETE FROM orders;",
    good: "DELETE FROM orders WHERE state = 'cancelled';",
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    for change in step.changes.iter().filter(|change| change.condition.is_none() && !step.loses_nothing(change)) {
        let tokens = change.tokens;
        let reach = if !step.script.is_review && step.verb == "with" && is_of_query(step, change) {
            continue;
        } else if tokens.find(&["limit", "top"]).is_some() {
            "any rows, up to its limit"
        } else if tokens.find(&["join"]).is_none() {
            "every row of the table"
        } else if step.script.is_review || tokens.find(&["left", "cross", "full"]).is_some() {
            "every row that its join matches"
        } else {
            // An inner join picks the rows, as a WHERE would.
            continue;
        };
        report.add(tokens.whole(), format!("This {} has no WHERE: it affects {reach}.", change.verb()));
    }
}

/// Whether the change goes through one of the statement's own CTEs, which then picks the rows.
fn is_of_query(step: &Step<'_>, change: &Change<'_>) -> bool {
    let tokens = step.tokens;
    let defines = |at: usize| {
        tokens.is_any(at, &["with", ","])
            && change.table.as_ref().is_some_and(|table| table.key == tokens.folded(at + 1))
    };
    step.has(Trait::Batches) && tokens.level(0).any(defines)
}
