use crate::rules::{Report, Rule, Step, Trait};
use crate::syntax::Command;

pub(crate) static RULE: Rule = Rule {
    id: "long_name",
    summary: "A new name that is longer than the engine allows.",
    reason: "PostgreSQL cuts it, so that two names can collide. Other engines refuse it.",
    help: "Choose a shorter name.",
    bad: "CREATE TABLE a_name_that_goes_on_and_on_until_it_is_longer_than_sixty_three_bytes (id bigint);",
    good: "CREATE TABLE a_short_name (id bigint);",
    allowed_in_down: true,
    needs: &[Trait::Server],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    if matches!(step.command, Command::Create(_) | Command::Alter(_)) {
        let (tokens, most) = (step.tokens, step.profile.longest_name);
        let is_cut = tokens.lexicon().name_bytes == most;
        let length = |at| if is_cut { tokens.value(at).len() } else { tokens.value(at).chars().count() };
        let is_old = |at: usize| {
            step.verb == "alter" && tokens.is_any(at.saturating_sub(2), &["drop", "rename", "alter", "validate", "if"])
        };
        let is_long =
            |&at: &usize| tokens.is_name(at) && tokens.span(at).len() > most && length(at) > most && !is_old(at);
        if let Some(at) = (0..tokens.len()).find(is_long) {
            let fate = if is_cut {
                format!("will be cut to {most} bytes")
            } else {
                format!("is longer than {most} characters")
            };
            report.add(tokens.span(at), format!("This name {fate}."));
        }
    }
}
