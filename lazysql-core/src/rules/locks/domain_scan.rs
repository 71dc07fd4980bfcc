use crate::rules::{Report, Rule, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "domain_scan",
    summary: "A constraint that is validated as it is added to a domain.",
    reason: "Writes to every table with a column of that domain wait while its rows are checked.",
    help: "Add it NOT VALID, or put a CHECK on the tables.",
    bad: "ALTER DOMAIN price ADD CHECK (VALUE >= 0);",
    good: "ALTER DOMAIN price ADD CONSTRAINT positive CHECK (VALUE >= 0) NOT VALID;",
    evidence: "Tested on PostgreSQL.",
    needs: &[Trait::UserTypes],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    let Some(domain) = step.alters(&["domain"]) else { return };
    let scans = domain.rest.is(0, "add") && !domain.rest.has(0, "… not valid") || domain.rest.has(0, "set not null");
    if scans && !domain.names.iter().all(|name| step.script.is_new_object(domain, name)) {
        report.add(domain.rest.whole(), "Writes to every table that uses this domain wait while its rows are checked.");
    }
}
