use crate::rules::{Report, Rule, Step};
use crate::syntax::Command;

pub(crate) static RULE: Rule = Rule {
    id: "truncate",
    summary: "A TRUNCATE of a table or a partition.",
    reason: "Every row is gone, and no delete trigger fires.",
    help: "Delete only the rows that are meant, or silence the rule for this statement.",
    bad: "TRUNCATE TABLE orders;",
    good: "DELETE FROM orders WHERE state = 'cancelled';",
    allowed_in_down: true,
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    let is_of_table =
        matches!(&step.command, Command::Truncate(tables) if !tables.iter().all(|table| step.script.is_scratch(table)));
    if is_of_table || step.actions.iter().any(|action| action.tokens.is(0, "truncate")) {
        report.add(step.whole(), "TRUNCATE removes every row.");
    }
}
