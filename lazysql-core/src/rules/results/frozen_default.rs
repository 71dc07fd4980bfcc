use crate::classify::lex::Kind;
use crate::rules::{Report, Rule, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "frozen_default",
    summary: "A default of `'now'` or `'today'` in quotes.",
    reason: "It is turned into a constant once, so every later row gets the time of the migration.",
    help: "Write now() or CURRENT_DATE.",
    bad: "CREATE TABLE events (seen timestamptz DEFAULT 'now');",
    good: "CREATE TABLE events (seen timestamptz DEFAULT now());",
    evidence: "Tested on PostgreSQL.",
    needs: &[Trait::UserTypes],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    for (_, column) in step
        .columns()
        .filter(|(_, column)| column.data_type.is(&["timestamp", "timestamptz", "date", "time", "timetz"]))
    {
        let Some(value) = column.default.filter(|value| value.kind(0) == Kind::String && !value.is(2, "text")) else {
            continue;
        };
        if matches!(&*value.folded(0), "now" | "now()" | "today" | "tomorrow" | "yesterday") {
            report.add(value.whole(), "This default is fixed at the time of the migration.");
        }
    }
}
