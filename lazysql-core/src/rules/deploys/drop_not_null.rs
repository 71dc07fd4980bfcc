use crate::rules::{Later, Report, Rule, Step};
use crate::syntax::Op;

pub(crate) static RULE: Rule = Rule {
    id: "drop_not_null",
    summary: "A column that is allowed to be NULL from now on.",
    reason: "Code that is still running may fail on the first NULL that it reads.",
    help: "Make every reader cope with NULL first. Then silence the rule for this statement.",
    bad: "ALTER TABLE users ALTER COLUMN email DROP NOT NULL;",
    allowed_in_down: true,
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    for action in step.on_existing() {
        let was_required = |column| step.script.history.column(&action.table, column).map(|known| known.is_required);
        let column = match &action.op {
            Op::DropNotNull(column) if was_required(column) != Some(false) => column,
            Op::Redefine { from, to } if to.is_required == Some(false) && was_required(from) == Some(true) => from,
            _ => continue,
        };
        if !step.script.is_new_column(&action.table, &column.key) {
            report
                .add(action.tokens.whole(), format!("Code that expects a value in {column} may now read NULL."))
                .unless(Later::Required(action.table.key.to_string(), column.key.to_string()));
        }
    }
}
