use crate::rules::{Report, Rule, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "enum_value_order",
    summary: "A new enum value without BEFORE or AFTER.",
    reason: "It sorts after all the others, which may not be meant.",
    help: "Say where it belongs.",
    bad: "ALTER TYPE mood ADD VALUE 'fine';",
    good: "ALTER TYPE mood ADD VALUE 'fine' AFTER 'sad';",
    needs: &[Trait::UserTypes],
    check,
    ..Rule::OFF
};

fn check(step: &Step<'_>, report: &mut Report) {
    if step
        .alters(&["type"])
        .is_some_and(|object| object.rest.has(0, "add value") && object.rest.find(&["before", "after"]).is_none())
    {
        report.add(step.whole(), "This value will sort after all the others.");
    }
}
