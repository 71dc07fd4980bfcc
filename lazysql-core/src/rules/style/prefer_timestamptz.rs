use crate::rules::{Report, Rule, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "prefer_timestamptz",
    summary: "A timestamp column without a time zone.",
    reason: "It drops the offset of the values that it is given.",
    help: "Use timestamptz.",
    bad: "CREATE TABLE t (seen timestamp);",
    good: "CREATE TABLE t (seen timestamptz);",
    needs: &[Trait::UserTypes],
    check,
    ..Rule::OFF
};

fn check(step: &Step<'_>, report: &mut Report) {
    for (action, _) in step.types().filter(|(_, found)| found.is(&["timestamp"])) {
        report.add(action.tokens.whole(), "This column doesn't record which moment is meant.");
    }
}
