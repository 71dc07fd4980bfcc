use crate::classify::lex::Kind;
use crate::rules::{Report, Rule, Scope, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "plaintext_password",
    summary: "A password in the file.",
    reason: "Whoever can read the repository or the server's log can log in.",
    help: "Use the runner's placeholder, or set the password outside migrations.",
    bad: "CREATE ROLE app LOGIN PASSWORD 'secret';",
    good: "CREATE ROLE app LOGIN PASSWORD '${app_password}';",
    scope: Scope::Files,
    needs: &[Trait::Server],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    const KINDS: &[&str] = &["role", "user", "login"];
    if step.verb != "grant" && step.creates(KINDS).or(step.alters(KINDS)).is_none() {
        return;
    }
    let tokens = step.tokens;
    for at in (2..tokens.len()).filter(|&at| tokens.kind(at) == Kind::String) {
        let lead = at - 1 - usize::from(tokens.is(at - 1, "="));
        if tokens.is_any(lead, &["password", "by"])
            && !["${", "$(", "{{"].iter().any(|mark| tokens.text(at).contains(mark))
        {
            report.add(tokens.span(lead), "This password is readable to anyone who can read the file.");
        }
    }
}
