use crate::classify::lex::Kind;
use crate::rules::{Report, Rule, Scope, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "lock_timeout",
    summary: "A strong lock on an existing table, with no lock timeout set before it.",
    reason: "While the statement waits behind one long query, every later query on the table waits behind it.",
    help: "Set a short lock timeout at the top of the file, and retry on failure. If the runner or the login sets \
        one, turn this rule off.",
    bad: "ALTER TABLE orders ADD COLUMN note text;",
    good: "SET lock_timeout = '5s';\nALTER TABLE orders ADD COLUMN note text;",
    evidence: "The locks are tested on PostgreSQL. MySQL, MariaDB and SQL Server: from their documentation.",
    scope: Scope::Files,
    is_said_once: true,
    needs: &[Trait::Server],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    let is_set = |(name, unbounded): &(&str, &str)| step.script.is_bounded(name, unbounded);
    if super::takes_strong_lock(step) && !step.profile.lock_timeouts.iter().any(is_set) {
        let tokens = step.tokens;
        if !(0..tokens.len()).any(|at| {
            tokens.is_any(at, &["nowait", "wait_at_low_priority"])
                || tokens.is(at, "wait") && tokens.kind(at + 1) == Kind::Number
        }) {
            let set = step.profile.set_lock_timeout;
            report
                .add(
                    step.whole(),
                    "No lock timeout is set: while this waits for its lock, other queries queue behind it.",
                )
                .help(format!("Put `{set};` at the top of the file. If the runner sets one, turn this rule off."));
        }
    }
}
