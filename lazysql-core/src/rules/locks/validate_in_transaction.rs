use crate::rules::{Report, Rule, Step, Trait};
use crate::syntax::Op;

pub(crate) static RULE: Rule = Rule {
    id: "validate_in_transaction",
    summary: "A VALIDATE CONSTRAINT in the transaction that added the constraint.",
    reason: "The strong lock of ADD CONSTRAINT is held through the scan, so NOT VALID gains nothing.",
    help: "Commit first: validate in a later migration.",
    bad: "BEGIN;\n\
        ALTER TABLE orders ADD CONSTRAINT c CHECK (total >= 0) NOT VALID;\n\
        ALTER TABLE orders VALIDATE CONSTRAINT c;\n\
        COMMIT;",
    good: "BEGIN;\n\
        ALTER TABLE orders ADD CONSTRAINT c CHECK (total >= 0) NOT VALID;\n\
        COMMIT;\n\
        ALTER TABLE orders VALIDATE CONSTRAINT c;",
    evidence: "Tested on PostgreSQL.",
    needs: &[Trait::NotValid],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    let adds = step.on_existing().any(|action| matches!(action.op, Op::AddConstraint(_)));
    for action in step.on_existing() {
        if matches!(&action.op, Op::Validate(name) if adds || step.script.unvalidated.contains(&*name.key)) {
            let message =
                format!("This scans {} while the lock that added the constraint is still held.", action.table);
            report.add(action.tokens.whole(), message);
        }
    }
}
