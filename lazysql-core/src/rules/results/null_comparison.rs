use crate::classify::lex::{Kind, Tokens};
use crate::rules::{Report, Rule, Step};
use crate::syntax::word;

pub(crate) static RULE: Rule = Rule {
    id: "null_comparison",
    summary: "A comparison with NULL by `=`, `<>` or `CASE x WHEN NULL`.",
    reason: "It is never true, so the rows that it was meant to find are missed.",
    help: "Write IS NULL or IS NOT NULL.",
    bad: "UPDATE users SET active = 0 WHERE email = NULL;",
    good: "UPDATE users SET email = NULL WHERE active = 0;",
    check,
    ..Rule::ERROR
};

fn check(step: &Step<'_>, report: &mut Report) {
    const COMPARISONS: &[&str] = &["=", "==", "<>", "!=", "<", ">", "<=", ">="];
    let tokens = step.conditions();
    for at in (1..tokens.len()).filter(|&at| tokens.is(at, "null")) {
        let (before, after) = (tokens.is_any(at - 1, COMPARISONS), tokens.is_any(at + 1, COMPARISONS));
        let is_wrong = before && (!tokens.is(at - 1, "=") || is_in_condition(tokens, at - 1))
            || after && !tokens.is_any(at - 1, &["is", "not"])
            || tokens.has(at - 1, "when null then");
        if is_wrong {
            let span = if after { at..at + 2 } else { at - 1..at + 1 };
            report.add(tokens.slice(span).whole(), "A comparison with NULL is never true.");
        }
    }
}

/// Whether the `=` at `at` compares, rather than assigns or names an argument.
fn is_in_condition(tokens: Tokens<'_>, mut at: usize) -> bool {
    // An operand is short, and the bound keeps a long statement linear.
    for _ in 0..32 {
        at = at.wrapping_sub(1);
        match tokens.kind(at) {
            Kind::Close => at = tokens.partner(at).unwrap_or(at),
            Kind::Comma | Kind::Semicolon | Kind::End => return false,
            Kind::Word => match &*word(tokens, at) {
                "where" | "on" | "when" | "and" | "or" | "not" | "having" | "if" | "iif" | "while" | "check" => {
                    return true;
                }
                "set" | "select" | "declare" | "exec" | "execute" | "then" | "else" | "begin" | "with"
                | "procedure" | "proc" => return false,
                _ => {}
            },
            _ => {}
        }
    }
    false
}
