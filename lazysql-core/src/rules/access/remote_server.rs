use crate::classify::grounds;
use crate::rules::{Report, Rule, Scope, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "remote_server",
    summary: "A statement that reaches another server.",
    reason: "It can send data out, and no rollback undoes what it does there.",
    help: "Set up links between servers outside migrations.",
    bad: "SELECT dblink_exec('host=other', 'DELETE FROM users');",
    scope: Scope::Files,
    needs: &[Trait::Server],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    super::report_ground(step, &grounds::REMOTE, report);
}
