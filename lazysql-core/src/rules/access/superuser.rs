use crate::rules::{Report, Rule, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "superuser",
    summary: "A login that is given the run of the server or the database.",
    reason: "It passes every check of privileges, and may reach the files of the server.",
    help: "Grant only the privileges that are needed.",
    bad: "ALTER ROLE app SUPERUSER;",
    good: "GRANT SELECT ON orders TO app;",
    needs: &[Trait::Server],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    const POWERS: &[&str] = &[
        "superuser",
        "bypassrls",
        "super",
        "file",
        "sysadmin",
        "securityadmin",
        "db_owner",
        "pg_read_server_files",
        "pg_write_server_files",
        "pg_execute_server_program",
    ];
    let tokens = step.tokens;
    let scope = match &*step.verb {
        "grant" => tokens.slice(0..tokens.find(&["on", "to"]).unwrap_or(0)),
        "create" | "alter" if tokens.has(1, "[server] role|user|group") && !tokens.has(0, "… drop member") => tokens,
        "exec" | "execute"
            if (1..6).any(|at| matches!(&*tokens.folded(at), "sp_addsrvrolemember" | "sp_addrolemember")) =>
        {
            tokens
        }
        _ => return,
    };
    if let Some(at) = (1..scope.len()).find(|&at| POWERS.contains(&&*scope.folded(at))) {
        report.add(scope.span(at), format!("{} gives a login far more than the use of some tables.", scope.value(at)));
    }
}
