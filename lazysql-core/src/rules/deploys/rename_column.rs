use crate::rules::{Later, Report, Rule, Step};

pub(crate) static RULE: Rule = Rule {
    id: "rename_column",
    summary: "A renamed column.",
    reason: "Code that is still running uses the old name, and fails.",
    help: "Add the new column, write to both, move the readers over, and drop the old one in a later release.",
    bad: "ALTER TABLE users RENAME COLUMN name TO full_name;",
    good: "ALTER TABLE users ADD COLUMN full_name text;",
    allowed_in_down: true,
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    for action in step.on_existing() {
        if let Some((old, _)) =
            action.op.new_name().filter(|(old, _)| !step.script.is_new_column(&action.table, &old.key))
        {
            report
                .add(action.tokens.whole(), format!("Code that still uses the column name {old} will fail."))
                .unless(Later::Column(action.table.key.to_string(), old.key.to_string()));
        }
    }
}
