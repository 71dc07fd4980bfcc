use crate::rules::{Report, Rule, Step};
use crate::syntax::{ConstraintKind, Op};

pub(crate) static RULE: Rule = Rule {
    id: "no_primary_key",
    summary: "A new table without a primary key.",
    reason: "Its rows can't be told apart, which replication and online schema changes need.",
    help: "Give it a primary key.",
    bad: "CREATE TABLE t (id bigint);",
    good: "CREATE TABLE t (id bigint PRIMARY KEY);",
    check,
    ..Rule::OFF
};

fn check(step: &Step<'_>, report: &mut Report) {
    let Some(table) = step.creates(&["table"]).filter(|table| !table.is_temporary && step.columns().next().is_some())
    else {
        return;
    };
    if !step
        .actions
        .iter()
        .any(|action| matches!(&action.op, Op::AddConstraint(key) if key.kind == ConstraintKind::Primary))
    {
        for name in table.names.iter().filter(|name| !name.key.starts_with('#')) {
            report.add(name.span.clone(), format!("{name} has no primary key."));
        }
    }
}
