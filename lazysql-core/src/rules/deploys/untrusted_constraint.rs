use crate::rules::{Later, Report, Rule, Step, Trait};
use crate::syntax::{ConstraintKind, Op};

pub(crate) static RULE: Rule = Rule {
    id: "untrusted_constraint",
    summary: "A foreign key or a CHECK that is added or enabled without checking the rows.",
    reason: "Bad rows may stay, and the optimizer can't rely on the constraint.",
    help: "Follow it with ALTER TABLE … WITH CHECK CHECK CONSTRAINT.",
    bad: "ALTER TABLE orders WITH NOCHECK ADD CONSTRAINT c CHECK (total >= 0);",
    good: "ALTER TABLE orders WITH CHECK ADD CONSTRAINT c CHECK (total >= 0);",
    evidence: "From SQL Server's documentation.",
    needs: &[Trait::TrustedConstraints],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    let Some(table) = step.alters(&["table"]).filter(|table| !table.rest.has(0, "with check")) else { return };
    for action in &step.actions {
        let is_untrusted = match &action.op {
            Op::AddConstraint(added) => {
                !added.is_validated && matches!(added.kind, ConstraintKind::Foreign | ConstraintKind::Check)
            }
            // Generated scripts enable each constraint again, right after they add it.
            _ => {
                action.tokens.is(0, "check")
                    && !step.script.has_done(&Later::Constraint(action.table.key.to_string()), 0)
            }
        };
        if is_untrusted {
            report
                .add(table.rest.whole(), "The rows aren't checked, so the constraint isn't trusted.")
                .unless(Later::Trusted(action.table.key.to_string()));
        }
    }
}
