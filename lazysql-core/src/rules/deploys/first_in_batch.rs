use crate::rules::{Report, Rule, Scope, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "first_in_batch",
    summary: "A CREATE of a view, a routine or a trigger that isn't the first statement of its batch.",
    reason: "The batch is refused.",
    help: "Put GO before it, or run it with EXEC.",
    bad: "SET NOCOUNT ON;\nCREATE VIEW sales AS SELECT total FROM orders;",
    good: "SET NOCOUNT ON;\nGO\nCREATE VIEW sales AS SELECT total FROM orders;",
    evidence: "From SQL Server's documentation.",
    scope: Scope::Files,
    needs: &[Trait::Batches],
    check,
    ..Rule::ERROR
};

fn check(step: &Step<'_>, report: &mut Report) {
    const KINDS: &[&str] = &["view", "procedure", "function", "trigger"];
    if step.creates(KINDS).or(step.alters(KINDS)).is_some() && step.script.steps_in_batch > 0 && !step.is_dynamic {
        report.add(step.tokens.slice(0..3).whole(), "This must be the first statement of its batch.");
    }
}
