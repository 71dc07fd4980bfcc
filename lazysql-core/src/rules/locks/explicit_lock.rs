use crate::rules::{Report, Rule, Step, Trait};
use crate::syntax::Name;

pub(crate) static RULE: Rule = Rule {
    id: "explicit_lock",
    summary: "A LOCK TABLE that blocks writes to an existing table.",
    reason: "Others wait for as long as the rest of the migration runs.",
    help: "Lock only the rows, with SELECT … FOR UPDATE, or leave the locking to each statement.",
    bad: "LOCK TABLE orders;",
    good: "SELECT id FROM orders WHERE id = 7 FOR UPDATE;",
    evidence: "Tested on PostgreSQL. MySQL and MariaDB: from their documentation.",
    needs: &[Trait::ExplicitLocks],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    let tokens = step.tokens;
    if step.verb == "lock"
        && !tokens.has(0, "… in access|row share")
        && !tokens.has(0, "… in row|share exclusive|update")
    {
        let at = (1..4).find(|&at| !tokens.is_any(at, &["table", "tables", "only"])).unwrap_or(1);
        if let Some(table) = Name::at(step.profile, tokens, at).filter(|table| !step.script.is_new(table)) {
            report.add(step.whole(), format!("Writes to {table} wait until this lock is released."));
        }
    }
}
