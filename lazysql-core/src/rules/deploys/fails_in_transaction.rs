use crate::rules::{Report, Rule, Scope, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "fails_in_transaction",
    summary: "A statement that can't run in a transaction, inside one: CONCURRENTLY, VACUUM, CREATE DATABASE and the \
        like.",
    reason: "The migration fails.",
    help: "Move it to a file of its own that runs without a transaction.",
    bad: "BEGIN;\nCREATE INDEX CONCURRENTLY orders_user ON orders (user_id);\nCOMMIT;",
    good: "CREATE INDEX CONCURRENTLY orders_user ON orders (user_id);",
    evidence: "Tested on PostgreSQL and SQLite. SQL Server: from its documentation.",
    scope: Scope::Files,
    needs: &[Trait::Concurrently, Trait::Batches, Trait::Pragmas],
    check,
    ..Rule::ERROR
};

fn check(step: &Step<'_>, report: &mut Report) {
    let (tokens, script) = (step.tokens, step.script);
    // There, a block is a transaction.
    let is_inside = script.in_transaction() || step.is_nested && step.has(Trait::Concurrently);
    let is_alone = || {
        step.grammar.vocabulary().tables.standalone.iter().any(|start| tokens.has(0, start))
            || script.is_before([12, 0]) && step.alters(&["type"]).is_some_and(|object| object.rest.has(0, "add value"))
            || step.settings().iter().any(|setting| setting.name == "journal_mode" && setting.value == "wal")
    };
    if is_inside && is_alone() {
        let found = report.add(step.whole(), "This statement can't run inside a transaction.");
        if let Some(comment) = script.opt_out.filter(|_| !script.has_begun) {
            found.help(format!("Move it to a file of its own, marked `{comment}`."));
        }
    }
}
