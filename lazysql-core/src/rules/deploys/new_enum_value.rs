use crate::classify::lex::Kind;
use crate::rules::{Report, Rule, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "new_enum_value",
    summary: "A new enum value that is used in the transaction that adds it.",
    reason: "The server refuses that, and the migration fails.",
    help: "Use the value in a later migration.",
    bad: "BEGIN;\nALTER TYPE mood ADD VALUE 'fine';\nUPDATE users SET mood = 'fine' WHERE id = 7;\nCOMMIT;",
    good: "ALTER TYPE mood ADD VALUE 'fine';",
    evidence: "Tested on PostgreSQL.",
    needs: &[Trait::UserTypes],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    let (tokens, values) = (step.tokens, &step.script.enum_values);
    let reads_values =
        matches!(&*step.verb, "insert" | "update" | "delete" | "select" | "with") || !step.actions.is_empty();
    if !values.is_empty() && reads_values {
        let used = (0..tokens.len()).find(|&at| tokens.kind(at) == Kind::String && values.contains(&*tokens.value(at)));
        if let Some(at) = used {
            report
                .add(tokens.span(at), "An enum value can't be used until the transaction that adds it has committed.");
        }
    }
}
