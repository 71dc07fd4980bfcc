use crate::rules::{Report, Rule, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "unqualified_table",
    summary: "A table that is created, altered or dropped without its schema.",
    reason: "Which table is meant depends on the session's search path or default schema.",
    help: "Write schema.table.",
    bad: "CREATE TABLE t (id bigint);",
    good: "CREATE TABLE public.t (id bigint);",
    needs: &[Trait::SearchPath, Trait::Batches],
    check,
    ..Rule::OFF
};

fn check(step: &Step<'_>, report: &mut Report) {
    let table = step.creates(&["table"]).or(step.alters(&["table"])).or(step.drops(&["table"]));
    for name in table.filter(|table| !table.is_temporary).into_iter().flat_map(|table| &table.names) {
        if !name.written.contains(['.', '#']) {
            report.add(name.span.clone(), format!("{name} has no schema."));
        }
    }
}
