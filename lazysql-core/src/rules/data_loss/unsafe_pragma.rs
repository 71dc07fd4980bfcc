use crate::rules::{Report, Rule, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "unsafe_pragma",
    summary: "A PRAGMA that gives up the protection of the file: no journal, no syncing, or a writable schema.",
    reason: "A crash or a slip can then corrupt the whole database.",
    help: "Leave it out. For speed, put the work in one transaction.",
    bad: "PRAGMA journal_mode = OFF;",
    good: "PRAGMA journal_mode = WAL;",
    evidence: "From SQLite's documentation.",
    needs: &[Trait::Pragmas],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    for setting in step.settings() {
        let message = match (&*setting.name, &*setting.value) {
            ("journal_mode", "off" | "memory") => {
                "Without a journal on disk, a crash in a transaction can corrupt the database."
            }
            ("synchronous", _) if setting.is_off() => "Without syncing, a power failure can corrupt the database.",
            ("writable_schema", "1" | "on" | "true" | "yes") => {
                "Any slip in editing the schema by hand corrupts the database."
            }
            _ => continue,
        };
        report.add(step.whole(), message);
    }
}
