use crate::rules::{Report, Rule, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "blocking_reindex",
    summary: "An index that is rebuilt under a lock.",
    reason: "Writes, and most reads, wait until it is done.",
    help: "PostgreSQL 12 and later: REINDEX … CONCURRENTLY. SQL Server: REBUILD WITH (ONLINE = ON), or REORGANIZE.",
    bad: "REINDEX TABLE orders;",
    good: "REINDEX TABLE CONCURRENTLY orders;",
    evidence: "Tested on PostgreSQL. SQL Server: from its documentation.",
    needs: &[Trait::Concurrently, Trait::OnlineOption],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    let tokens = step.tokens;
    let rebuilds = match &*step.verb {
        "reindex" => !super::ends_with_new_table(step),
        "alter" => step
            .alters(&["index", "table"])
            .is_some_and(|object| object.rest.has(0, "… rebuild") && step.has(Trait::OnlineOption)),
        verb => verb == "dbcc" && tokens.is(1, "dbreindex"),
    };
    if rebuilds && !super::is_online(tokens) {
        let found = report.add(step.whole(), "Writes and most reads of the table wait until this rebuild is done.");
        if step.has(Trait::Concurrently) && step.script.is_before([12, 0]) {
            found.help("Build a new index with CREATE INDEX CONCURRENTLY, and drop the old one.");
        } else {
            found.help(super::online_help(step, "REINDEX … CONCURRENTLY"));
        }
    }
}
