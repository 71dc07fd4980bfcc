use crate::rules::{Report, Rule, Scope, Step};

pub(crate) static RULE: Rule = Rule {
    id: "not_understood",
    summary: "A statement that is malformed, or that lazysql can't read.",
    reason: "The rules may have missed something in it. The statements around it are checked all the same.",
    help: "Correct it. If the server accepts it, silence this rule for the statement.",
    bad: "ALTER TABLE orders ADD COLUMN note varchar(20;",
    good: "ALTER TABLE orders ADD COLUMN note varchar(20);",
    scope: Scope::Files,
    check,
    ..Rule::ERROR
};

fn check(step: &Step<'_>, report: &mut Report) {
    if let Some(malformed) = &step.malformed {
        // An empty part has no token to point at.
        let span = if malformed.span.is_empty() { step.tokens.whole() } else { malformed.span.clone() };
        report.add(span, format!("This can't be checked: {}.", malformed.cause).replace("?.", "?"));
    }
}
