use crate::rules::{Later, Report, Rule, Step};
use crate::syntax::Op;

pub(crate) static RULE: Rule = Rule {
    id: "rename_table",
    summary: "A renamed table.",
    reason: "Code that is still running uses the old name, and fails.",
    help: "Create a view under the old name in the same transaction, and drop it in a later release.",
    bad: "ALTER TABLE users RENAME TO people;",
    good: "ALTER TABLE users RENAME TO people;\nCREATE VIEW users AS SELECT * FROM people;",
    allowed_in_down: true,
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    for action in step.on_existing().filter(|action| !step.script.has_renamed_to(&action.table)) {
        let moves = matches!(action.op, Op::Other) && action.tokens.has(0, "set schema");
        if moves || matches!(action.op, Op::RenameTable(_)) {
            report
                .add(action.tokens.whole(), format!("Code that still uses the name {} will fail.", action.table))
                .unless(Later::Exists(action.table.key.to_string()));
        }
    }
}
