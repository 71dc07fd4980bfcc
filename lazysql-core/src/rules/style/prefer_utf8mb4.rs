use crate::rules::{Report, Rule, Step, Trait};
use crate::syntax::Command;

pub(crate) static RULE: Rule = Rule {
    id: "prefer_utf8mb4",
    summary: "The character set utf8 or utf8mb3.",
    reason: "It can't hold emoji, or any other character of four bytes.",
    help: "Use utf8mb4.",
    bad: "CREATE TABLE t (name text) CHARACTER SET utf8;",
    good: "CREATE TABLE t (name text) CHARACTER SET utf8mb4;",
    needs: &[Trait::StorageEngines],
    check,
    ..Rule::OFF
};

fn check(step: &Step<'_>, report: &mut Report) {
    let tokens = step.tokens;
    if matches!(step.command, Command::Create(_) | Command::Alter(_)) {
        for at in (1..tokens.len())
            .filter(|&at| tokens.is_any(at, &["utf8", "utf8mb3"]) && tokens.is_any(at - 1, &["set", "charset", "="]))
        {
            report.add(tokens.span(at), "This character set has only the characters of up to three bytes.");
        }
    }
}
