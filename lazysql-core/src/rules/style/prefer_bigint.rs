use crate::rules::{Report, Rule, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "prefer_bigint",
    summary: "An integer column of 32 bits or fewer.",
    reason: "It can run out, and widening it later rewrites the table.",
    help: "Use bigint.",
    bad: "CREATE TABLE t (id integer);",
    good: "CREATE TABLE t (id bigint);",
    needs: &[Trait::EnforcedTypes],
    check,
    ..Rule::OFF
};

fn check(step: &Step<'_>, report: &mut Report) {
    for (action, _) in step.types().filter(|(_, found)| found.is(&["int", "smallint", "mediumint"])) {
        report.add(action.tokens.whole(), "This integer can run out.");
    }
}
