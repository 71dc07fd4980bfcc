use crate::rules::{Later, Report, Rule, Step, Trait};
use crate::syntax::Op;

pub(crate) static RULE: Rule = Rule {
    id: "drop_default",
    summary: "A default that is dropped from a column, and not set again.",
    reason: "Inserts that relied on it fail, or store NULL.",
    help: "Make every insert name the column first. Then silence the rule for this statement.",
    bad: "ALTER TABLE orders ALTER COLUMN state DROP DEFAULT;",
    good: "ALTER TABLE orders ALTER COLUMN state SET DEFAULT 'new';",
    allowed_in_down: true,
    needs: &[Trait::UserTypes, Trait::CopyingAlter],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    for action in step.on_existing() {
        let Op::DropDefault(column) = &action.op else { continue };
        let had_one = step
            .script
            .history
            .column(&action.table, column)
            .is_none_or(|known| known.has_default || known.is_numbered);
        if had_one && !step.script.is_new_column(&action.table, &column.key) {
            report
                .add(action.tokens.whole(), format!("Inserts that leave out {column} will fail, or store NULL."))
                .unless(Later::Default(action.table.key.to_string(), column.key.to_string()));
        }
    }
}
