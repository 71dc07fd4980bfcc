use crate::classify::lex::Kind;
use crate::rules::{Report, Rule, Step};
use crate::syntax::{Command, commas};

pub(crate) static RULE: Rule = Rule {
    id: "value_count",
    summary: "A row of VALUES with more or fewer values than the INSERT names columns.",
    reason: "The statement fails.",
    help: "Give one value for each column.",
    bad: "INSERT INTO users (id, name) VALUES (1, 'a'), (2);",
    good: "INSERT INTO users (id, name) VALUES (1, 'a'), (2, 'b');",
    check,
    ..Rule::ERROR
};

fn check(step: &Step<'_>, report: &mut Report) {
    let Command::Insert { columns: Some(columns), source, .. } = step.command else { return };
    let wanted = commas(columns).count();
    let mut rows =
        source.level(1).take_while(|&at| source.is(0, "values") && matches!(source.kind(at), Kind::Open | Kind::Comma));
    let count = |at| commas(source.inside(at)).count();
    // A placeholder or `row.*` can stand for several values.
    let is_open_ended = |at| ["${", "$(", "{{", ".*"].iter().any(|mark| source.inside(at).source().contains(mark));
    if let Some(at) = rows.find(|&at| source.kind(at) == Kind::Open && count(at) != wanted && !is_open_ended(at)) {
        let message = format!("This row has {} value(s) for {wanted} column(s).", count(at));
        report.add(source.slice(at..source.after(at)).whole(), message);
    }
}
