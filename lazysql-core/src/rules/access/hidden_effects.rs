use crate::classify::grounds;
use crate::rules::{Report, Rule, Scope, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "hidden_effects",
    summary: "A procedure, a block or dynamic SQL.",
    reason: "The text doesn't show what it does.",
    help: "Read the code that it runs before you approve it.",
    bad: "CALL tidy_up();",
    scope: Scope::Reviews,
    needs: &[Trait::Server],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    let reasons = step.verdict.map_or(&[][..], |verdict| &verdict.reasons);
    if let Some(reason) = reasons.iter().find(|reason| reason.code == grounds::RUNS_CODE.code) {
        let message = "This runs code that can do things the text doesn't show, even things that lazysql would refuse.";
        report.add(reason.span.clone(), message);
    }
}
