use crate::rules::{Report, Rule, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "narrowed_type",
    summary: "A column's new type that holds less than its old one, as this file or an earlier one defined it.",
    reason: "Values that don't fit are cut or rounded, or make the migration fail.",
    help: "Keep the type and add a CHECK, or first prove that every value fits.",
    bad: "CREATE TABLE users (name varchar(200));\n\
        -- In a later file:\n\
        ALTER TABLE users ALTER COLUMN name TYPE varchar(50);",
    allowed_in_down: true,
    needs: &[Trait::EnforcedTypes],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    for action in step.on_existing() {
        let Some((column, new)) = action.op.new_type() else { continue };
        let Some(old) = step.script.history.column(&action.table, column).map(|known| &known.data_type) else {
            continue;
        };
        if new.is_narrower_than(old) {
            let message =
                format!("{column} goes from {old} to {new}: values that don't fit are lost, or the statement fails.");
            report.add(action.tokens.whole(), message);
        }
    }
}
