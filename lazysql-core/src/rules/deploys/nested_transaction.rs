use crate::rules::{Report, Rule, Scope, Step, Trait};
use crate::syntax::Command;

pub(crate) static RULE: Rule = Rule {
    id: "nested_transaction",
    summary: "A BEGIN inside a transaction, or a COMMIT or ROLLBACK of the runner's own.",
    reason: "Transactions don't nest: the BEGIN fails or is ignored, and the first COMMIT ends the outer one, so a \
        later failure isn't undone.",
    help: "Leave transactions to the runner, or use SAVEPOINT.",
    bad: "BEGIN;\nBEGIN;\nCOMMIT;",
    good: "BEGIN;\nSAVEPOINT part;\nCOMMIT;",
    scope: Scope::Files,
    needs: &[Trait::Concurrently, Trait::ImplicitCommits, Trait::Pragmas],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    let script = step.script;
    match step.command {
        _ if step.is_nested => {}
        Command::Begin if script.in_transaction() => {
            report.add(step.whole(), "A transaction is open already, and transactions don't nest.");
        }
        Command::End if script.is_wrapped && !script.has_begun => {
            report
                .add(step.whole(), "This ends the runner's transaction: a later failure won't undo what came before.");
        }
        _ => {}
    }
}
