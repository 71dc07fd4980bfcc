use std::collections::HashSet;

use crate::rules::{Report, Rule, Step};
use crate::syntax::{Command, Name, commas};

pub(crate) static RULE: Rule = Rule {
    id: "duplicate_column",
    summary: "A column that is named twice in a SET list, an INSERT or a CREATE TABLE.",
    reason: "The statement fails, or one of the two values is silently lost.",
    help: "Name each column once.",
    bad: "UPDATE users SET name = 'a', name = 'b' WHERE id = 7;",
    good: "UPDATE users SET name = 'a', email = 'b' WHERE id = 7;",
    check,
    ..Rule::ERROR
};

fn check(step: &Step<'_>, report: &mut Report) {
    let mut check = |names: &mut dyn Iterator<Item = Name<'_>>| {
        let mut seen = HashSet::new();
        for name in names {
            if !seen.insert(name.key.clone()) {
                report.add(name.span.clone(), format!("{name} is named twice."));
            }
        }
    };
    for change in &step.changes {
        // Two elements of one array may be set, and a variable any number of times.
        let plain = change
            .assignments
            .iter()
            .filter(|item| item.is_name(0) && (item.is(1, "=") || item.is(3, "=") && item.is(1, ".")));
        check(&mut plain.filter_map(|item| Name::at(step.profile, *item, 0)));
    }
    if let Command::Insert { columns: Some(columns), .. } = step.command {
        check(&mut commas(columns).filter(|item| item.len() == 1).filter_map(|item| Name::at(step.profile, item, 0)));
    } else if step.creates(&["table"]).is_some() {
        check(&mut step.columns().map(|(_, column)| column.name.clone()));
    }
}
