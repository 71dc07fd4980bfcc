use crate::rules::{Later, Report, Rule, Step};
use crate::syntax::Op;

pub(crate) static RULE: Rule = Rule {
    id: "drop_column",
    summary: "A dropped column.",
    reason: "Its values are gone for good, and code that still names it fails.",
    help: "Stop using the column in an earlier release. Then silence the rule for this statement.",
    bad: "ALTER TABLE orders DROP COLUMN note;",
    allowed_in_down: true,
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    let script = step.script;
    for action in &step.actions {
        let Op::DropColumn(column) = &action.op else { continue };
        // A column is replaced when its values are copied, and the copy takes its name.
        let replaced =
            script.copied_column(&action.table, column).map(|name| Later::Column(action.table.key.to_string(), name));
        let is_safe = script.is_new_column(&action.table, &column.key)
            || replaced.as_ref().is_some_and(|later| script.has_done(later, 0));
        if script.is_review || !is_safe {
            let message = format!("Dropping {column} removes its data, and code that still names it fails.");
            report.add(action.tokens.whole(), message).unless = replaced;
        }
    }
}
