use crate::rules::{Report, Rule, Step};
use crate::syntax::commas;

pub(crate) static RULE: Rule = Rule {
    id: "not_in_null",
    summary: "A NOT IN list that holds NULL.",
    reason: "The condition is then never true, for any row.",
    help: "Take NULL out of the list, and test for it with IS NOT NULL.",
    bad: "DELETE FROM orders WHERE state NOT IN (1, 2, NULL);",
    good: "DELETE FROM orders WHERE state NOT IN (1, 2);",
    check,
    ..Rule::ERROR
};

fn check(step: &Step<'_>, report: &mut Report) {
    let tokens = step.conditions();
    for at in (0..tokens.len()).filter(|&at| tokens.is(at, "not") && tokens.has(at + 1, "in (")) {
        let list = tokens.inside(at + 2);
        if !list.is(0, "select") && commas(list).any(|item| item.len() == 1 && item.is(0, "null")) {
            report.add(tokens.slice(at..tokens.after(at + 2)).whole(), "With NULL in its list, NOT IN is never true.");
        }
    }
}
