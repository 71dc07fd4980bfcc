use crate::rules::{Report, Rule, Step, Trait};
use crate::syntax::{Action, Command, Op};

pub(crate) static RULE: Rule = Rule {
    id: "not_rerunnable",
    summary: "A CREATE or DROP outside a transaction, without IF EXISTS or IF NOT EXISTS.",
    reason: "If the migration fails halfway, running it again fails at once.",
    help: "Add the guard, or run the file in a transaction.",
    bad: "CREATE TABLE t (id bigint);",
    good: "CREATE TABLE IF NOT EXISTS t (id bigint);",
    check,
    ..Rule::OFF
};

fn check(step: &Step<'_>, report: &mut Report) {
    if step.is_nested || step.script.in_transaction() && !step.has(Trait::ImplicitCommits) {
        return;
    }
    let is_bare = match &step.command {
        Command::Create(object) => {
            object.of(&["table", "index"]).is_some() && !object.is_guarded && step.verb == "create"
        }
        Command::Drop(object) => !object.is_guarded,
        _ => {
            let is_bare = |action: &Action<'_>| {
                matches!(action.op, Op::AddColumn(_) | Op::DropColumn(_) | Op::DropConstraint(_))
                    && action.tokens.find(&["exists"]).is_none()
            };
            step.has(Trait::Concurrently) && step.actions.iter().any(is_bare)
        }
    };
    if is_bare {
        report.add(step.whole(), "This fails if the migration is run again.");
    }
}
