use crate::rules::{Report, Rule, Step, Trait};
use crate::syntax::Op;

pub(crate) static RULE: Rule = Rule {
    id: "set_not_null",
    summary: "A column of an existing table that is made NOT NULL.",
    reason: "Reads and writes wait while every row is checked.",
    help: "PostgreSQL 12 and later: add CHECK (column IS NOT NULL) NOT VALID and validate it first, and SET NOT NULL \
        needs no scan. SQL Server: add WITH (ONLINE = ON).",
    bad: "ALTER TABLE users ALTER COLUMN email SET NOT NULL;",
    good: "ALTER TABLE users ADD CONSTRAINT has_email CHECK (email IS NOT NULL) NOT VALID;\n\
        ALTER TABLE users VALIDATE CONSTRAINT has_email;\n\
        ALTER TABLE users ALTER COLUMN email SET NOT NULL;",
    evidence: "Tested on PostgreSQL. SQL Server: from its documentation.",
    needs: &[Trait::NotValid, Trait::OnlineOption],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    let history = &step.script.history;
    for action in step.on_existing() {
        let was_required = |column| history.column(&action.table, column).map(|known| known.is_required);
        let (column, help) = match &action.op {
            Op::SetNotNull(column) if was_required(column) == Some(true) => continue,
            Op::SetNotNull(column) if step.script.is_before([12, 0]) => {
                (column, "Use CHECK (column IS NOT NULL) NOT VALID in its place, and validate that later.")
            }
            Op::SetNotNull(column) if !history.is_proven_not_null(&action.table, column) => {
                (column, "First add CHECK (column IS NOT NULL) NOT VALID, and validate it in a later transaction.")
            }
            Op::Redefine { from, to }
                if to.is_required == Some(true)
                    && was_required(from) == Some(false)
                    && !super::is_online(action.tokens) =>
            {
                (from, "Add WITH (ONLINE = ON), where the edition has it.")
            }
            _ => continue,
        };
        let message = format!("Reads and writes of {} wait while {column} is checked in every row.", action.table);
        report.add(action.tokens.whole(), message).help(help);
    }
}
