use crate::classify::grounds;
use crate::rules::{Report, Rule, Scope, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "server_setting",
    summary: "A change of the configuration of the whole server.",
    reason: "It affects every database there, and outlives a rollback.",
    help: "Set it for the session, or in the server's own configuration.",
    bad: "ALTER SYSTEM SET fsync = off;",
    scope: Scope::Files,
    needs: &[Trait::Server],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    super::report_ground(step, &grounds::SERVER_SETTING, report);
}
