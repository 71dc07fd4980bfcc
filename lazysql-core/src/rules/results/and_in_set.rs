use crate::rules::{Report, Rule, Step};

pub(crate) static RULE: Rule = Rule {
    id: "and_in_set",
    summary: "AND where a comma belongs in a SET list.",
    reason: "`SET a = 1 AND b = 2` gives `a` the value of a condition, and leaves `b` alone.",
    help: "Separate assignments with commas. Put a condition that is meant in parentheses.",
    bad: "UPDATE users SET active = 0 AND name = 'x' WHERE id = 7;",
    good: "UPDATE users SET active = 0, name = 'x' WHERE id = 7;",
    check,
    ..Rule::ERROR
};

fn check(step: &Step<'_>, report: &mut Report) {
    for assignment in step.changes.iter().flat_map(|change| &change.assignments) {
        let Some(value) = assignment.find(&["="]).map(|at| assignment.skip(at + 1)) else { continue };
        let Some(and) = value.find(&["and"]) else { continue };
        let is_condition = value
            .slice(0..and)
            .find(&[
                "=", "<>", "!=", "<", ">", "<=", ">=", "is", "in", "like", "between", "case", "exists", "not", "or",
            ])
            .is_some();
        if !is_condition && (value.is(and + 2, "=") || value.is(and + 2, ".") && value.is(and + 4, "=")) {
            report.add(
                value.span(and),
                "This AND makes the rest part of the first value, so the second column isn't set.",
            );
        }
    }
}
