use crate::rules::{Report, Rule, Step, Trait};
use crate::syntax::{ConstraintKind, Op};

pub(crate) static RULE: Rule = Rule {
    id: "required_column",
    summary: "A new NOT NULL column without a default, on an existing table.",
    reason: "Inserts by code that is still running fail. So does the statement itself if the table has rows, except \
        on MySQL, which invents values for them.",
    help: "Give it a default, or add it as nullable and require it in a later release.",
    bad: "ALTER TABLE users ADD COLUMN age integer NOT NULL;",
    good: "ALTER TABLE users ADD COLUMN age integer NOT NULL DEFAULT 0;",
    evidence: "Tested on PostgreSQL, MariaDB, MySQL and SQLite. SQL Server: from its documentation.",
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    let adds_default = step.new_constraints(&[ConstraintKind::Default]).next().is_some();
    for action in step.on_existing().filter(|_| !adds_default) {
        let Op::AddColumn(column) = &action.op else { continue };
        let is_filled = column.default.is_some()
            || column.is_numbered
            || column.is_generated
            || column.data_type.is(&["rowversion"]);
        if column.is_required == Some(true) && !is_filled {
            let rows = if step.has(Trait::CopyingAlter) {
                "the old rows get an invented value"
            } else {
                "this fails if the table has rows"
            };
            let message =
                format!("{} is required but has no default: {rows}, and inserts that leave it out fail.", column.name);
            report.add(action.tokens.whole(), message);
        }
    }
}
