use crate::rules::{Later, Report, Rule, Step};
use crate::syntax::Op;

pub(crate) static RULE: Rule = Rule {
    id: "drop",
    summary: "A DROP of a table, a schema or a partition, or a CREATE OR REPLACE of one.",
    reason: "Its rows are gone for good, and code that still uses it fails.",
    help: "Stop using it in an earlier release, and keep a backup. Then silence the rule for this statement.",
    bad: "DROP TABLE orders;",
    good: "CREATE TABLE scratch (id bigint);\nDROP TABLE scratch;",
    allowed_in_down: true,
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    const MESSAGE: &str = "DROP removes the object and all that it holds.";
    let script = step.script;
    if let Some(object) = step.drops(&["table"]).filter(|object| script.is_review || !object.is_temporary) {
        for name in object.names.iter().filter(|name| !script.is_scratch(name)) {
            let span = if object.names.len() == 1 { step.whole() } else { name.span.clone() };
            if script.is_review || !script.has_copied(name) {
                let found = report.add(
                    span,
                    if object.names.len() == 1 {
                        MESSAGE.into()
                    } else {
                        format!("DROP removes {name} and all that it holds.")
                    },
                );
                // It may only clear away what an earlier attempt left.
                found.unless = object.is_guarded.then(|| Later::Scratch(name.key.to_string()));
            } else if !script.has_renamed_to(name) {
                // A rebuild copies the rows, and gives the copy the old name.
                let message = format!("DROP removes {name}, with whatever wasn't copied from it.");
                report.add(span, message).unless(Later::Exists(name.key.to_string()));
            }
        }
    } else if let Some(object) = step.drops(&["schema", "owned", "tablespace"]) {
        if script.is_review || !object.names.iter().all(|name| script.is_new_object(object, name)) {
            report.add(step.whole(), MESSAGE);
        }
    } else if step.creates(&["table", "database", "schema"]).is_some_and(|object| object.replaces) {
        report.add(step.tokens.slice(0..4).whole(), "OR REPLACE drops the existing object and all that it holds.");
    }
    for action in step.actions.iter().filter(|action| matches!(action.op, Op::Other)) {
        if action.tokens.has(0, "drop|discard partition|tablespace|system") && !script.is_scratch(&action.table) {
            report.add(action.tokens.whole(), "This removes part of the table, with its data.");
        }
    }
}
