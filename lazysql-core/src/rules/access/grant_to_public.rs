use crate::rules::{Report, Rule, Step, Trait};
use crate::syntax::commas;

pub(crate) static RULE: Rule = Rule {
    id: "grant_to_public",
    summary: "A GRANT to PUBLIC.",
    reason: "Every login gets the privilege, including those that are made later.",
    help: "Grant it to a role.",
    bad: "GRANT SELECT ON users TO PUBLIC;",
    good: "GRANT SELECT ON users TO app;",
    needs: &[Trait::Server],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    let Some(to) = super::grant(step).and_then(|_| step.tokens.find(&["to"])) else { return };
    for grantee in commas(step.tokens.skip(to + 1)).filter(|grantee| matches!(&*grantee.folded(0), "public" | "guest"))
    {
        report.add(grantee.span(0), "Every login gets this privilege.");
    }
}
