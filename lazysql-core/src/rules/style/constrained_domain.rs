use crate::rules::{Report, Rule, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "constrained_domain",
    summary: "A new domain with a constraint.",
    reason: "Adding a column of that domain to a table rewrites the table, and changing the constraint locks every \
        table that uses it.",
    help: "Put the CHECK on the tables.",
    bad: "CREATE DOMAIN price AS bigint CHECK (VALUE >= 0);",
    good: "CREATE DOMAIN price AS bigint;",
    evidence: "From PostgreSQL's documentation.",
    needs: &[Trait::UserTypes],
    check,
    ..Rule::OFF
};

fn check(step: &Step<'_>, report: &mut Report) {
    if step.creates(&["domain"]).is_some_and(|domain| domain.rest.find(&["check", "not"]).is_some()) {
        report.add(step.whole(), "A domain with a constraint makes later migrations rewrite or scan whole tables.");
    }
}
