use crate::rules::{Report, Rule, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "unlogged_table",
    summary: "An existing table that is made UNLOGGED.",
    reason: "A crash empties it, and replicas don't get its rows.",
    help: "Keep it logged, unless its rows can be made again.",
    bad: "ALTER TABLE orders SET UNLOGGED;",
    good: "CREATE UNLOGGED TABLE cache (id bigint);",
    evidence: "From PostgreSQL's documentation.",
    allowed_in_down: true,
    needs: &[Trait::RewritesTables],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    for action in step.on_existing().filter(|action| action.tokens.is(1, "unlogged") && action.tokens.is(0, "set")) {
        report.add(action.tokens.whole(), format!("A crash will empty {}, and replicas lose it.", action.table));
    }
}
