use crate::classify::lex::Tokens;
use crate::rules::{Report, Rule, Step, Trait};
use crate::syntax::Op;

pub(crate) static RULE: Rule = Rule {
    id: "table_rewrite",
    summary: "VACUUM FULL, CLUSTER, or a move to another tablespace, access method or logging mode.",
    reason: "Reads and writes wait while the whole table is written anew.",
    help: "Use plain VACUUM, pg_repack or REPACK (CONCURRENTLY), or do it when the table can wait.",
    bad: "VACUUM FULL orders;",
    good: "VACUUM orders;",
    evidence: "Tested on PostgreSQL. SET TABLESPACE, SET ACCESS METHOD, SET EXPRESSION and REPACK: from its \
        documentation.",
    needs: &[Trait::RewritesTables],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    let tokens = step.tokens;
    let is_full =
        |options: Tokens<'_>| options.find(&["full"]).is_some_and(|at| !options.is_any(at + 1, &["false", "off", "0"]));
    let rewrites = match &*step.verb {
        "vacuum" => tokens.is(1, "full") || tokens.is(1, "(") && is_full(tokens.inside(1)),
        "cluster" | "repack" => !super::is_online(tokens),
        _ => false,
    };
    if rewrites && !super::ends_with_new_table(step) {
        report.add(step.whole(), "Reads and writes wait while the whole table is written anew.");
    }
    for action in step.on_existing().filter(|action| matches!(action.op, Op::Other)) {
        if action.tokens.has(0, "set tablespace|logged|unlogged|access")
            || action.tokens.has(0, "alter … set expression")
        {
            report
                .add(action.tokens.whole(), format!("Reads and writes wait while {} is written anew.", action.table))
                .help("Do it when the table can wait, or fill a new table and switch over to it.");
        }
    }
}
