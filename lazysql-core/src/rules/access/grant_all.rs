use crate::rules::{Report, Rule, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "grant_all",
    summary: "A GRANT of ALL or CONTROL, or WITH GRANT OPTION.",
    reason: "The grantee can do more than it needs to, such as empty the table or pass the right on.",
    help: "Name the privileges that are needed.",
    bad: "GRANT ALL ON orders TO app;",
    good: "GRANT SELECT, INSERT ON orders TO app;",
    needs: &[Trait::Server],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    let tokens = step.tokens;
    let Some(at) = super::grant(step) else { return };
    if tokens.is_any(at + 1, &["all", "control"]) {
        report.add(tokens.slice(at..at + 2).whole(), "This grants every privilege.");
    } else if tokens.has(at, "… with grant|admin option") {
        report.add(step.whole(), "The grantee can pass this privilege on to anyone.");
    }
}
