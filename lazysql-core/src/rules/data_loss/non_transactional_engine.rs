use crate::rules::{Report, Rule, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "non_transactional_engine",
    summary: "A table in a storage engine without transactions, such as MyISAM or MEMORY.",
    reason: "A rollback leaves its changes in place, and a crash can lose or corrupt its rows.",
    help: "Use ENGINE = InnoDB.",
    bad: "CREATE TABLE events (id bigint) ENGINE = MyISAM;",
    good: "CREATE TABLE events (id bigint) ENGINE = InnoDB;",
    evidence: "Tested on MariaDB and MySQL.",
    needs: &[Trait::StorageEngines],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    let Some(table) = step.creates(&["table"]).or(step.alters(&["table"])).filter(|table| !table.is_temporary) else {
        return;
    };
    let options = table.rest;
    for at in options.level(0).filter(|&at| options.is(at, "engine")) {
        let name = at + 1 + usize::from(options.is(at + 1, "="));
        if matches!(
            &*options.folded(name),
            "myisam" | "memory" | "heap" | "aria" | "archive" | "csv" | "blackhole" | "merge" | "mrg_myisam"
        ) {
            let message =
                format!("{} has no transactions: a rollback leaves its changes in place.", options.value(name));
            report.add(options.slice(at..name + 1).whole(), message);
        }
    }
}
