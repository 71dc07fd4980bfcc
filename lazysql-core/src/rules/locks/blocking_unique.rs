use crate::rules::{Report, Rule, Step, Trait};
use crate::syntax::ConstraintKind;

pub(crate) static RULE: Rule = Rule {
    id: "blocking_unique",
    summary: "A primary key, a unique constraint or an exclusion constraint whose index is built under a lock.",
    reason: "Writes, and often reads, wait until the index is built.",
    help: "PostgreSQL: CREATE UNIQUE INDEX CONCURRENTLY, then ADD CONSTRAINT … USING INDEX. SQL Server: add WITH \
        (ONLINE = ON).",
    bad: "ALTER TABLE users ADD UNIQUE (email);",
    good: "CREATE UNIQUE INDEX CONCURRENTLY users_email ON users (email);\n\
        ALTER TABLE users ADD CONSTRAINT users_email UNIQUE USING INDEX users_email;",
    evidence: "Tested on PostgreSQL. SQL Server: from its documentation.",
    needs: &[Trait::Concurrently, Trait::OnlineOption],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    for (action, key) in step.new_constraints(&[ConstraintKind::Primary, ConstraintKind::Unique]) {
        if !key.tokens.has(1, "[key] using index") && !super::is_online(key.tokens) {
            let help = if key.tokens.is(0, "exclude") {
                "It has no online form: add it when the table can wait.".into()
            } else {
                super::online_help(step, "CREATE UNIQUE INDEX CONCURRENTLY, then ADD CONSTRAINT … USING INDEX")
            };
            let message = format!("{} is locked until the index of this constraint is built.", action.table);
            report.add(action.tokens.whole(), message).help(help);
        }
    }
}
