use crate::rules::{Report, Rule, Step, Trait};
use crate::syntax::{ConstraintKind, Op, commas};

pub(crate) static RULE: Rule = Rule {
    id: "unsupported_alter",
    summary: "An ALTER TABLE that SQLite doesn't have, or that the given version doesn't.",
    reason: "The statement fails.",
    help: "Make one change a statement. For the rest, rebuild the table: create, copy, drop and rename, with foreign \
        keys off.",
    bad: "ALTER TABLE users ALTER COLUMN age TYPE bigint;",
    good: "ALTER TABLE users ADD COLUMN age integer;",
    evidence: "Tested on SQLite. The versions are from its documentation.",
    needs: &[Trait::LimitedAlter],
    check,
    ..Rule::ERROR
};

fn check(step: &Step<'_>, report: &mut Report) {
    let Some(table) = step.alters(&["table"]) else { return };
    let Some(action) = step.actions.first() else { return };
    let since = match &action.op {
        _ if commas(table.rest).count() > 1 || table.is_guarded || table.rest.has(0, "… if [not] exists") => None,
        Op::AddColumn(_) | Op::RenameTable(_) => Some([3, 0]),
        Op::RenameColumn { .. } => Some([3, 25]),
        Op::DropColumn(_) => Some([3, 35]),
        Op::SetNotNull(_) | Op::DropNotNull(_) | Op::DropConstraint(_) => Some([3, 53]),
        Op::AddConstraint(constraint) if constraint.kind == ConstraintKind::Check => Some([3, 53]),
        _ => None,
    };
    match since {
        None => report.add(table.rest.whole(), "SQLite has no such form of ALTER TABLE."),
        Some(version @ [major, minor]) if step.script.is_before(version) => {
            report.add(table.rest.whole(), format!("This needs SQLite {major}.{minor} or later."))
        }
        Some(_) => return,
    };
}
