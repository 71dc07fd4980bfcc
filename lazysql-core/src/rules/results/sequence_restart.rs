use crate::rules::{Report, Rule, Step, Trait};
use crate::syntax::Op;

pub(crate) static RULE: Rule = Rule {
    id: "sequence_restart",
    summary: "An existing sequence or identity that is restarted.",
    reason: "It can hand out numbers that rows already have, and inserts then fail.",
    help: "Set it from the highest value in use.",
    bad: "ALTER SEQUENCE orders_id_seq RESTART WITH 1;",
    good: "SELECT setval('orders_id_seq', (SELECT max(id) FROM orders));",
    allowed_in_down: true,
    needs: &[Trait::Server],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    let sequence =
        step.alters(&["sequence"]).filter(|object| !object.names.iter().all(|name| step.script.is_new(name)));
    let columns = step.on_existing().filter(|action| matches!(action.op, Op::Other) && action.tokens.is(0, "alter"));
    for tokens in sequence.map(|object| object.rest).into_iter().chain(columns.map(|action| action.tokens)) {
        if let Some(at) = tokens.find(&["restart"]) {
            report.add(tokens.skip(at).whole(), "After a restart, numbers that are in use can be handed out again.");
        }
    }
}
