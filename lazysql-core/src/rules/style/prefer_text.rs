use crate::rules::{Report, Rule, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "prefer_text",
    summary: "A char or varchar(n) column.",
    reason: "char pads its values, and changing a length takes an exclusive lock.",
    help: "Use text, with a CHECK on its length.",
    bad: "CREATE TABLE t (name varchar(50));",
    good: "CREATE TABLE t (name text);",
    needs: &[Trait::UserTypes],
    check,
    ..Rule::OFF
};

fn check(step: &Step<'_>, report: &mut Report) {
    for (action, _) in
        step.types().filter(|(_, found)| found.is(&["char"]) || found.is(&["varchar"]) && found.size().is_some())
    {
        report.add(action.tokens.whole(), "A length that is part of the type is hard to change.");
    }
}
