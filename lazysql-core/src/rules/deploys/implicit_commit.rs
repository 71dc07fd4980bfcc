use crate::rules::{Report, Rule, Scope, Step, Trait};
use crate::syntax::Command;

pub(crate) static RULE: Rule = Rule {
    id: "implicit_commit",
    summary: "DDL inside a transaction that the file opens.",
    reason: "It commits what came before, and the rest runs outside any transaction, so a failure leaves the \
        migration half done.",
    help: "Keep DDL out of the transaction, and changes of data in a file of their own.",
    bad: "START TRANSACTION;\nDELETE FROM tags WHERE name = '';\nALTER TABLE tags ADD UNIQUE (name);\nCOMMIT;",
    good: "START TRANSACTION;\nDELETE FROM tags WHERE name = '';\nCOMMIT;\nALTER TABLE tags ADD UNIQUE (name);",
    evidence: "Tested on MariaDB and MySQL.",
    scope: Scope::Files,
    is_said_once: true,
    needs: &[Trait::ImplicitCommits],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    let commits = match &step.command {
        Command::Create(object) | Command::Drop(object) => {
            !object.is_temporary && object.kind != "prepare" && step.verb != "select"
        }
        _ => matches!(&*step.verb, "alter" | "rename" | "truncate" | "grant" | "revoke" | "lock"),
    };
    if step.script.has_begun && commits {
        report.add(
            step.whole(),
            "This commits the open transaction: neither it nor what came before can be rolled back.",
        );
    }
}
