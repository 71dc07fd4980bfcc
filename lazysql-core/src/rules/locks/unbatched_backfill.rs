use crate::rules::{Report, Rule, Scope, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "unbatched_backfill",
    summary: "One UPDATE that fills a new column in every row of an existing table.",
    reason: "Every row stays locked until the transaction ends, as does the table if the ALTER was in the same one.",
    help: "Fill the column in batches, outside the migration, or give it a constant default.",
    bad: "ALTER TABLE orders ADD COLUMN cents bigint;\nUPDATE orders SET cents = total * 100;",
    good: "ALTER TABLE orders ADD COLUMN cents bigint;\n\
        UPDATE orders SET cents = total * 100 WHERE id BETWEEN 1 AND 10000;",
    scope: Scope::Files,
    needs: &[Trait::Server],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    for change in step.changes.iter().filter(|change| change.condition.is_none() && step.loses_nothing(change)) {
        let table = change.table.as_ref().filter(|table| !step.script.is_new(table));
        if let Some(table) = table.filter(|_| change.tokens.find(&["top", "limit"]).is_none()) {
            report.add(change.tokens.whole(), format!("This locks every row of {table} until the transaction ends."));
        }
    }
}
