use crate::classify::grounds;
use crate::rules::{Report, Rule, Scope, Step};

pub(crate) static RULE: Rule = Rule {
    id: "server_program",
    summary: "A statement that runs a program or loads native code on the server.",
    reason: "It runs with the rights of the server's own account, outside every check of the database.",
    help: "Do that work outside migrations.",
    bad: "COPY users FROM PROGRAM 'cat users.csv';",
    scope: Scope::Files,
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    super::report_ground(step, &grounds::PROGRAM, report);
}
