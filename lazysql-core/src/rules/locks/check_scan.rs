use crate::rules::{Report, Rule, Step, Trait};
use crate::syntax::ConstraintKind;

pub(crate) static RULE: Rule = Rule {
    id: "check_scan",
    summary: "A CHECK that is validated as it is added to an existing table.",
    reason: "Reads and writes wait while every row is checked.",
    help: "Add it NOT VALID, then run VALIDATE CONSTRAINT in a later transaction.",
    bad: "ALTER TABLE orders ADD CHECK (total >= 0);",
    good: "ALTER TABLE orders ADD CONSTRAINT orders_total CHECK (total >= 0) NOT VALID;",
    evidence: "Tested on PostgreSQL.",
    needs: &[Trait::NotValid],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    for (action, _) in
        step.new_constraints(&[ConstraintKind::Check, ConstraintKind::NotNull]).filter(|(_, check)| check.is_validated)
    {
        report.add(
            action.tokens.whole(),
            format!("Reads and writes of {} wait while every row is checked.", action.table),
        );
    }
}
