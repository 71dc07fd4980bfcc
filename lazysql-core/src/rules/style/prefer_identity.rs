use crate::rules::{Report, Rule, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "prefer_identity",
    summary: "A serial column.",
    reason: "Its sequence has privileges and a life of its own, and explicit values pass it by.",
    help: "Use GENERATED … AS IDENTITY.",
    bad: "CREATE TABLE t (id bigserial);",
    good: "CREATE TABLE t (id bigint GENERATED ALWAYS AS IDENTITY);",
    needs: &[Trait::UserTypes],
    check,
    ..Rule::OFF
};

fn check(step: &Step<'_>, report: &mut Report) {
    for (action, _) in step.types().filter(|(_, found)| found.is_serial) {
        report.add(action.tokens.whole(), "An identity column is easier to manage than a serial one.");
    }
}
