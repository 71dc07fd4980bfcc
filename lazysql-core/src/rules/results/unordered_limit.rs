use crate::rules::{Report, Rule, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "unordered_limit",
    summary: "An UPDATE or DELETE with a LIMIT or TOP, and no order.",
    reason: "Which rows it changes is left to chance, and a replica may pick others.",
    help: "Add ORDER BY with a unique key. On SQL Server, pick the keys in an ordered subquery.",
    bad: "DELETE FROM events WHERE kind = 'debug' LIMIT 1000;",
    good: "DELETE FROM events WHERE kind = 'debug' ORDER BY id LIMIT 1000;",
    needs: &[Trait::WriteLimit],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    // A loop repeats it until no row is left, in whatever order.
    for change in step.changes.iter().filter(|change| !step.script.has_loop && change.tokens.find(&["order"]).is_none())
    {
        let tokens = change.tokens;
        if let Some(at) = tokens.find(&["limit"]).or(tokens.has(1, "top (").then_some(1)) {
            let message = format!("Without an order, this {} picks its rows by chance.", change.verb());
            report.add(tokens.slice(at..tokens.after(at + 1)).whole(), message);
        }
    }
}
