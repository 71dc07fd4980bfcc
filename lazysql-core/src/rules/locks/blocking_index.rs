use crate::rules::{Report, Rule, Step, Trait};
use crate::syntax::Op;

pub(crate) static RULE: Rule = Rule {
    id: "blocking_index",
    summary: "An index build that blocks writes to an existing table.",
    reason: "Writes wait until the whole index is built.",
    help: "PostgreSQL: CREATE INDEX CONCURRENTLY, outside a transaction. SQL Server: WITH (ONLINE = ON). MySQL \
        builds FULLTEXT and SPATIAL indexes only under a lock.",
    bad: "CREATE INDEX orders_user ON orders (user_id);",
    good: "CREATE INDEX CONCURRENTLY orders_user ON orders (user_id);",
    evidence: "Tested on PostgreSQL, MariaDB and MySQL. SQL Server: from its documentation.",
    needs: &[Trait::Concurrently, Trait::OnlineOption, Trait::CopyingAlter],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    let takes_no_lock = std::cell::LazyCell::new(|| step.tokens.has(0, "… lock [=] none"));
    for action in step.on_existing().filter(|action| matches!(action.op, Op::AddIndex)) {
        let tokens = action.tokens;
        let help = if step.has(Trait::CopyingAlter) {
            if !tokens.has(0, "[create|add] fulltext|spatial") || *takes_no_lock {
                continue;
            }
            "Build it when writes can wait, or with an online schema change tool.".into()
        } else if super::is_online(tokens) || tokens.has(0, "… on only") {
            continue;
        } else {
            super::online_help(step, "CREATE INDEX CONCURRENTLY")
        };
        report.add(tokens.whole(), format!("Writes to {} wait until this index is built.", action.table)).help(help);
    }
}
