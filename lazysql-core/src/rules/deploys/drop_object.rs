use crate::rules::{Later, Report, Rule, Step};
use crate::syntax::Command;

pub(crate) static RULE: Rule = Rule {
    id: "drop_object",
    summary: "A dropped view, routine, type, sequence, policy or extension that the file doesn't create again. A \
        review names every DROP.",
    reason: "Code that is still running may use it, and fails.",
    help: "Stop using it in an earlier release. Then silence the rule for this statement.",
    bad: "DROP VIEW sales;",
    good: "DROP VIEW sales;\nCREATE VIEW sales AS SELECT total FROM orders;",
    allowed_in_down: true,
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    const USED_BY_CODE: &[&str] = &[
        "view",
        "materialized view",
        "foreign table",
        "function",
        "procedure",
        "routine",
        "aggregate",
        "type",
        "domain",
        "sequence",
        "extension",
        "synonym",
        "policy",
    ];
    let Command::Drop(object) = &step.command else { return };
    if step.script.is_review {
        if object.of(&["table", "schema", "owned", "tablespace", "database", "prepare"]).is_none() {
            report.add(step.whole(), "DROP removes the object: whatever relies on it must do without.");
        }
    } else if object.of(USED_BY_CODE).is_some() {
        for name in object.names.iter().filter(|name| step.script.may_be_in_use(object, name)) {
            let span = if object.names.len() == 1 { step.whole() } else { name.span.clone() };
            report
                .add(span, format!("Whatever still uses the {} {name} will fail.", object.kind))
                .unless(Later::Exists(name.key.to_string()));
        }
    }
}
