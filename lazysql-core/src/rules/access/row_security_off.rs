use crate::rules::{Later, Report, Rule, Step, Trait};
use crate::syntax::Op;

pub(crate) static RULE: Rule = Rule {
    id: "row_security_off",
    summary: "Row security that is turned off for a table.",
    reason: "Every login that can read the table can then read all its rows.",
    help: "Change the policy in its place.",
    bad: "ALTER TABLE orders DISABLE ROW LEVEL SECURITY;",
    good: "ALTER TABLE orders ENABLE ROW LEVEL SECURITY;",
    allowed_in_down: true,
    needs: &[Trait::SearchPath],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    for action in
        step.on_existing().filter(|action| matches!(action.op, Op::Other) && action.tokens.has(0, "disable row level"))
    {
        report
            .add(action.tokens.whole(), format!("The policies of {} no longer hide any row.", action.table))
            .unless(Later::Enabled(action.table.key.to_string()));
    }
}
