use crate::rules::{Report, Rule, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "blocking_index_drop",
    summary: "A DROP INDEX without CONCURRENTLY.",
    reason: "It needs an exclusive lock on the table, which blocks reads too until the transaction ends.",
    help: "Use DROP INDEX CONCURRENTLY, outside a transaction.",
    bad: "DROP INDEX orders_user;",
    good: "DROP INDEX CONCURRENTLY orders_user;",
    evidence: "Tested on PostgreSQL.",
    allowed_in_down: true,
    needs: &[Trait::Concurrently],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    let Some(index) = step.drops(&["index"]) else { return };
    if !super::is_online(step.tokens) && !index.names.iter().all(|name| step.script.is_new(name)) {
        report
            .add(step.whole(), "Dropping this index locks its table against reads and writes.")
            .help(super::online_help(step, "DROP INDEX CONCURRENTLY"));
    }
}
