use crate::rules::{Report, Rule, Step, Trait};
use crate::syntax::Command;

pub(crate) static RULE: Rule = Rule {
    id: "no_xact_abort",
    summary: "A transaction that is opened without SET XACT_ABORT ON, outside a block.",
    reason: "Many errors then end only their own statement, and the rest is committed.",
    help: "Put SET XACT_ABORT ON before it, or use TRY … CATCH with a ROLLBACK.",
    bad: "BEGIN TRANSACTION;\nCOMMIT;",
    good: "SET XACT_ABORT ON;\nBEGIN TRANSACTION;\nCOMMIT;",
    evidence: "From SQL Server's documentation.",
    needs: &[Trait::Batches],
    check,
    ..Rule::OFF
};

fn check(step: &Step<'_>, report: &mut Report) {
    if matches!(step.command, Command::Begin)
        && !step.is_nested
        && step.script.setting("xact_abort").is_none_or(|setting| setting.is_off())
    {
        report.add(step.whole(), "After most errors this transaction carries on, and commits.");
    }
}
