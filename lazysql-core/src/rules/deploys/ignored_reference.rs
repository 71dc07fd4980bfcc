use crate::rules::{Report, Rule, Scope, Step, Trait};
use crate::syntax::{ConstraintKind, Op};

pub(crate) static RULE: Rule = Rule {
    id: "ignored_reference",
    summary: "A REFERENCES that is part of a column's definition.",
    reason: "MySQL before 9.0 accepts it and creates no foreign key.",
    help: "Write it as FOREIGN KEY (column) REFERENCES …, or give the version of a server that obeys it.",
    bad: "CREATE TABLE orders (user_id bigint REFERENCES users (id));",
    good: "CREATE TABLE orders (user_id bigint, FOREIGN KEY (user_id) REFERENCES users (id));",
    evidence: "From MySQL's documentation.",
    scope: Scope::Files,
    needs: &[Trait::StorageEngines],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    if step.script.version.is_none_or(|version| version < [9, 0]) {
        for action in &step.actions {
            if let Op::AddConstraint(key) = &action.op
                && key.kind == ConstraintKind::Foreign
                && key.on_column.is_some()
            {
                report.add(key.tokens.whole(), "MySQL before 9.0 ignores this, and creates no foreign key.");
            }
        }
    }
}
