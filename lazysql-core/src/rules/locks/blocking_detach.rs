use crate::rules::{Report, Rule, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "blocking_detach",
    summary: "A DETACH PARTITION without CONCURRENTLY, on PostgreSQL 14 or later.",
    reason: "It locks the whole partitioned table against reads and writes.",
    help: "Use DETACH PARTITION … CONCURRENTLY, outside a transaction.",
    bad: "ALTER TABLE events DETACH PARTITION events_2020;",
    good: "ALTER TABLE events DETACH PARTITION events_2020 CONCURRENTLY;",
    evidence: "Tested on PostgreSQL.",
    needs: &[Trait::Concurrently],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    for action in step.on_existing().filter(|action| action.tokens.is(0, "detach")) {
        if action.tokens.find(&["concurrently", "finalize"]).is_none() && !step.script.is_before([14, 0]) {
            report
                .add(action.tokens.whole(), format!("This locks all of {} against reads and writes.", action.table))
                .help(super::online_help(step, "DETACH PARTITION … CONCURRENTLY"));
        }
    }
}
