use crate::rules::{Report, Rule, Step, Trait};
use crate::syntax::Op;

pub(crate) static RULE: Rule = Rule {
    id: "lost_attributes",
    summary: "A column that is redefined without the NOT NULL, DEFAULT or AUTO_INCREMENT that it had.",
    reason: "The new definition replaces the old one, so whatever it leaves out is removed without a word.",
    help: "Repeat all that the column is to keep. To allow NULL on purpose, write NULL.",
    bad: "CREATE TABLE users (name varchar(100) NOT NULL);\n\
        -- In a later file:\n\
        ALTER TABLE users MODIFY name varchar(200);",
    evidence: "Tested on MariaDB and MySQL. SQL Server: from its documentation.",
    allowed_in_down: true,
    needs: &[Trait::CopyingAlter, Trait::ListedActions],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    for action in &step.actions {
        let Op::Redefine { from, to } = &action.op else { continue };
        let Some(old) = step.script.history.column(&action.table, from) else { continue };
        let is_whole = step.has(Trait::CopyingAlter);
        let lost = if is_whole && old.is_numbered && !to.is_numbered {
            "AUTO_INCREMENT"
        } else if old.is_required && to.is_required.is_none() && !old.is_key {
            "NOT NULL"
        } else if is_whole && old.has_default && to.attributes.find(&["default"]).is_none() && !to.is_generated {
            "DEFAULT"
        } else {
            continue;
        };
        report.add(action.tokens.whole(), format!("{from} loses its {lost}, because this definition leaves it out."));
    }
}
