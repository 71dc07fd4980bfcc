use crate::rules::{Report, Rule, Step};
use crate::syntax::Name;

pub(crate) static RULE: Rule = Rule {
    id: "not_in_nullable",
    summary: "NOT IN with a subquery of a column that this file or an earlier one defined as nullable.",
    reason: "One NULL in that column makes the condition never true, for any row.",
    help: "Use NOT EXISTS.",
    bad: "CREATE TABLE orders (user_id bigint);\nDELETE FROM users WHERE id NOT IN (SELECT user_id FROM orders);",
    good: "CREATE TABLE orders (user_id bigint);\n\
        DELETE FROM users WHERE NOT EXISTS (SELECT 1 FROM orders WHERE user_id = users.id);",
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    let tokens = step.conditions();
    for at in (0..tokens.len()).filter(|&at| tokens.is(at, "not") && tokens.has(at + 1, "in ( select")) {
        let query = tokens.inside(at + 2);
        let query = query.skip(1 + usize::from(query.is(1, "distinct")));
        // A WHERE or a join may keep NULL out.
        if !query.is(1, "from") || query.find(&["where", "join"]).is_some() {
            continue;
        }
        if let (Some(column), Some(table)) = (Name::at(step.profile, query, 0), Name::at(step.profile, query, 2))
            && step.script.history.column(&table, &column).is_some_and(|known| !known.is_required)
        {
            let message = format!("{column} can be NULL, and one NULL makes this NOT IN never true.");
            report.add(tokens.slice(at..tokens.after(at + 2)).whole(), message);
        }
    }
}
