use crate::classify::lex::Tokens;
use crate::rules::{Report, Rule, Step, Trait};
use crate::syntax::{Command, Op};

pub(crate) static RULE: Rule = Rule {
    id: "cascade",
    summary: "CASCADE on a DROP or a TRUNCATE.",
    reason: "It also removes what depends on the object, which the text doesn't show: views, constraints, columns, \
        or other tables' rows.",
    help: "Leave CASCADE out, and name each dependent object in a statement of its own.",
    bad: "DROP TYPE mood CASCADE;",
    allowed_in_down: true,
    needs: &[Trait::UserTypes],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    let script = step.script;
    let mut add = |tokens: Tokens<'_>, message| {
        if let Some(at) = tokens.find(&["cascade"]) {
            report.add(tokens.span(at), message);
        }
    };
    match &step.command {
        Command::Truncate(tables) if !tables.iter().all(|table| script.is_scratch(table)) => {
            add(step.tokens, "CASCADE also empties every table that refers to this one.");
        }
        // Nothing depends on a trigger.
        Command::Drop(object) if object.kind == "trigger" => {}
        Command::Drop(object)
            if script.is_review || !object.names.iter().all(|name| script.is_new_object(object, name)) =>
        {
            add(step.tokens, "CASCADE also removes whatever depends on this.");
        }
        _ => {}
    }
    for action in step.on_existing().filter(|action| matches!(action.op, Op::DropColumn(_) | Op::DropConstraint(_))) {
        add(action.tokens, "CASCADE also removes whatever depends on this.");
    }
}
