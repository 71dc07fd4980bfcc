use crate::rules::{Later, Report, Rule, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "rename_object",
    summary: "A view, function, type, enum value or schema that is renamed or moved.",
    reason: "Code that is still running uses the old name, and fails.",
    help: "Create the new one beside the old, and drop the old one in a later release.",
    bad: "ALTER TYPE mood RENAME VALUE 'ok' TO 'fine';",
    good: "ALTER TYPE mood ADD VALUE 'fine';",
    allowed_in_down: true,
    needs: &[Trait::UserTypes, Trait::Batches],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    let Some(object) = step.alters(&[
        "view",
        "materialized view",
        "function",
        "procedure",
        "type",
        "domain",
        "sequence",
        "schema",
        "database",
    ]) else {
        return;
    };
    let Some(name) = object.names.first().filter(|name| step.script.may_be_in_use(object, name)) else { return };
    let rest = object.rest;
    if rest.has(0, "… rename to") || rest.has(0, "… set schema") {
        report
            .add(step.whole(), format!("Code that still uses the name {name} will fail."))
            .unless(Later::Exists(name.key.to_string()));
    } else if rest.is(0, "rename") && !rest.is(1, "constraint") || rest.is(0, "transfer") || rest.has(0, "modify name")
    {
        report.add(step.whole(), "Code that still uses the old name will fail.");
    }
}
