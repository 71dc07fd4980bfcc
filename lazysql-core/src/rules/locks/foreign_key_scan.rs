use crate::rules::{Report, Rule, Step, Trait};
use crate::syntax::ConstraintKind;

pub(crate) static RULE: Rule = Rule {
    id: "foreign_key_scan",
    summary: "A foreign key that is validated as it is added to an existing table.",
    reason: "Writes to both tables wait while every row is checked.",
    help: "Add it NOT VALID, then run VALIDATE CONSTRAINT in a later transaction.",
    bad: "ALTER TABLE orders ADD FOREIGN KEY (user_id) REFERENCES users;",
    good: "ALTER TABLE orders ADD CONSTRAINT orders_user FOREIGN KEY (user_id) REFERENCES users NOT VALID;",
    evidence: "Tested on PostgreSQL.",
    needs: &[Trait::NotValid],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    for (action, key) in step.new_constraints(&[ConstraintKind::Foreign]) {
        // A new column without a default holds nothing to check.
        if key.is_validated && key.on_column != Some(false) {
            let message =
                format!("Writes to {} and the table that it refers to wait while every row is checked.", action.table);
            report.add(action.tokens.whole(), message);
        }
    }
}
