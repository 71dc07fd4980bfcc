use crate::classify::grounds;
use crate::rules::{Report, Rule, Scope, Step};

pub(crate) static RULE: Rule = Rule {
    id: "server_files",
    summary: "A statement that reads or writes the server's files.",
    reason: "It depends on one machine's disk, and needs a privilege that can expose or overwrite any file of the \
        server.",
    help: "Send the data from the client: with INSERT, or with COPY … FROM STDIN.",
    bad: "COPY users TO '/tmp/users.csv';",
    scope: Scope::Files,
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    super::report_ground(step, &grounds::FILES, report);
}
