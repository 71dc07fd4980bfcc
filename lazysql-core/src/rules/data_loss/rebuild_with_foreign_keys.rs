use crate::rules::{Report, Rule, Scope, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "rebuild_with_foreign_keys",
    summary: "A table rebuild that drops the old table without turning foreign keys off first.",
    reason: "Where foreign keys are on, DROP TABLE first deletes every row, and that cascades to the tables that \
        refer to it.",
    help: "Run PRAGMA foreign_keys = OFF before the transaction begins, and turn them on again after it.",
    bad: "CREATE TABLE new_users (id integer PRIMARY KEY);\n\
        INSERT INTO new_users SELECT id FROM users;\n\
        DROP TABLE users;\n\
        ALTER TABLE new_users RENAME TO users;",
    good: "PRAGMA foreign_keys = OFF;\n\
        BEGIN;\n\
        CREATE TABLE new_users (id integer PRIMARY KEY);\n\
        INSERT INTO new_users SELECT id FROM users;\n\
        DROP TABLE users;\n\
        ALTER TABLE new_users RENAME TO users;\n\
        COMMIT;\n\
        PRAGMA foreign_keys = ON;",
    evidence: "Tested on SQLite.",
    scope: Scope::Files,
    needs: &[Trait::Pragmas],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    let script = step.script;
    let Some(object) = step.drops(&["table"]) else { return };
    if script.setting("foreign_keys").is_some_and(|setting| setting.is_off()) {
        return;
    }
    for name in object.names.iter().filter(|name| script.has_copied(name) && !script.is_scratch(name)) {
        if script.history.table(name).is_none_or(|table| !table.is_complete || table.has_cascades) {
            let message =
                format!("If foreign keys are on, dropping {name} deletes or clears the rows that cascade from it.");
            report.add(step.whole(), message);
        }
    }
}
