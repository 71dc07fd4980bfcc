use crate::rules::{Report, Rule, Step, Trait};
use crate::syntax::Name;

pub(crate) static RULE: Rule = Rule {
    id: "blocking_refresh",
    summary: "A REFRESH MATERIALIZED VIEW without CONCURRENTLY.",
    reason: "Reads of the view wait until its whole query has run.",
    help: "Give the view a unique index, and use REFRESH MATERIALIZED VIEW CONCURRENTLY.",
    bad: "REFRESH MATERIALIZED VIEW sales;",
    good: "REFRESH MATERIALIZED VIEW CONCURRENTLY sales;",
    evidence: "Tested on PostgreSQL.",
    needs: &[Trait::Concurrently],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    if step.verb == "refresh" && !super::is_online(step.tokens) && !step.tokens.has(0, "… with no data") {
        let view = Name::at(step.profile, step.tokens, 3).filter(|view| !step.script.is_new(view));
        if let Some(view) = view {
            report.add(step.whole(), format!("Reads of {view} wait until this refresh is done."));
        }
    }
}
