use crate::rules::{Later, Report, Rule, Step};
use crate::syntax::{Name, Op};

pub(crate) static RULE: Rule = Rule {
    id: "disabled_checks",
    summary: "Foreign keys, constraints or triggers that are turned off, and not on again in the same file.",
    reason: "Whatever uses the table or the connection next can write rows that break them.",
    help: "Turn them on again at the end of the file.",
    bad: "ALTER TABLE orders DISABLE TRIGGER audit;",
    good: "ALTER TABLE orders DISABLE TRIGGER audit;\nALTER TABLE orders ENABLE TRIGGER audit;",
    allowed_in_down: true,
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    let mut add = |span, key: &str| {
        report
            .add(span, "These checks or triggers stay off until something turns them on again.")
            .unless(Later::Enabled(key.into()));
    };
    // The settings of a review end with its session.
    for setting in step.settings().iter().filter(|setting| !setting.is_local && !step.script.is_review) {
        let is_off = match &*setting.name {
            "foreign_keys" => setting.is_off() && !step.script.in_transaction(),
            "foreign_key_checks" | "unique_checks" => setting.is_off(),
            name => name == "session_replication_role" && setting.value == "replica",
        };
        if is_off {
            add(step.whole(), &setting.name);
        }
    }
    for action in step.actions.iter().filter(|action| matches!(action.op, Op::Other)) {
        if action.tokens.has(0, "disable|nocheck trigger|rule|constraint") {
            add(action.tokens.whole(), &action.table.key);
        }
    }
    if step.verb == "disable"
        && let Some(table) = step.tokens.find(&["on"]).and_then(|on| Name::at(step.profile, step.tokens, on + 1))
    {
        add(step.whole(), &table.key);
    }
}
