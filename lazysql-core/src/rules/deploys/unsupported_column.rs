use crate::classify::lex::Tokens;
use crate::rules::{Report, Rule, Step, Trait};
use crate::syntax::Op;

pub(crate) static RULE: Rule = Rule {
    id: "unsupported_column",
    summary: "A new column that SQLite can't add: a key, a stored generated column, or one whose default isn't a \
        constant.",
    reason: "The statement fails: always for a key, and otherwise once the table has rows, so that it passes on an \
        empty test database.",
    help: "Add a plain column, then fill it or create a unique index on it. Or rebuild the table.",
    bad: "ALTER TABLE users ADD COLUMN seen text DEFAULT CURRENT_TIMESTAMP;",
    good: "ALTER TABLE users ADD COLUMN seen text DEFAULT '';",
    evidence: "Tested on SQLite.",
    needs: &[Trait::LimitedAlter],
    check,
    ..Rule::ERROR
};

fn check(step: &Step<'_>, report: &mut Report) {
    for action in step.actions.iter().filter(|_| step.verb == "alter") {
        let Op::AddColumn(column) = &action.op else { continue };
        let varies = |value: Tokens<'_>| {
            value.is_any(0, &["current_timestamp", "current_date", "current_time"])
                || value.is(0, "(") && value.inside(0).len() > 2
        };
        let what = if column.attributes.find(&["primary", "unique"]).is_some() {
            "a PRIMARY KEY or UNIQUE column"
        } else if step.script.is_scratch(&action.table) {
            continue;
        } else if column.is_stored() {
            "a STORED column to a table with rows"
        } else if column.default.is_some_and(varies) {
            "a column whose default isn't a constant to a table with rows"
        } else {
            continue;
        };
        report.add(action.tokens.whole(), format!("SQLite can't add {what}."));
    }
}
