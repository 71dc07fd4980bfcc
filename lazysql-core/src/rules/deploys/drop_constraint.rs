use crate::rules::{Later, Report, Rule, Step, Trait};
use crate::syntax::Op;

pub(crate) static RULE: Rule = Rule {
    id: "drop_constraint",
    summary: "A dropped constraint, where the file gives the table no other in its place.",
    reason: "Rows that it kept out can now be written, and code may rely on there being none.",
    help: "Add its replacement in the same file, or silence the rule for this statement.",
    bad: "ALTER TABLE orders DROP CONSTRAINT orders_total;",
    good: "ALTER TABLE orders DROP CONSTRAINT orders_total,\n\
          ADD CONSTRAINT orders_total CHECK (total > 0) NOT VALID;",
    allowed_in_down: true,
    needs: &[Trait::Server],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    let replaces = step.actions.iter().any(|action| matches!(action.op, Op::AddConstraint(_)));
    for action in step.on_existing().filter(|_| !replaces) {
        let Op::DropConstraint(name) = &action.op else { continue };
        let replacement = Later::Constraint(action.table.key.to_string());
        // Where defaults are constraints, their names start with DF by convention.
        let is_default = step.has(Trait::ListedActions) && (name.key.starts_with("df_") || name.key.starts_with("d_"));
        if step.script.is_review
            || !(is_default
                || step.script.history.is_spare(&action.table, name)
                || step.script.has_done(&replacement, 0))
        {
            report
                .add(action.tokens.whole(), format!("Without {name}, rows that it kept out can be written."))
                .unless(replacement);
        }
    }
}
