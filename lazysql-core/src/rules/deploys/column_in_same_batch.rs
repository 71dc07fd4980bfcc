use crate::classify::lex::Tokens;
use crate::rules::{Report, Rule, Scope, Step, Trait};
use crate::syntax::{Command, Name};

pub(crate) static RULE: Rule = Rule {
    id: "column_in_same_batch",
    summary: "A new column that is read or written in the batch that adds it.",
    reason: "The whole batch is compiled before the column exists, and fails with \"Invalid column name\".",
    help: "Put GO between them, or run the later statement with EXEC.",
    bad: "ALTER TABLE orders ADD cents bigint;\nUPDATE orders SET cents = 0 WHERE id = 7;",
    good: "ALTER TABLE orders ADD cents bigint;\nGO\nUPDATE orders SET cents = 0 WHERE id = 7;",
    evidence: "From SQL Server's documentation.",
    scope: Scope::Files,
    needs: &[Trait::Batches],
    check,
    ..Rule::ERROR
};

fn check(step: &Step<'_>, report: &mut Report) {
    let mut check = |table: &Name<'_>, tokens: Tokens<'_>| {
        let Some(added) = step.script.batch_columns.get(&*table.key).filter(|_| !step.is_dynamic) else { return };
        if let Some(at) = (0..tokens.len()).find(|&at| tokens.is_name(at) && added.contains(&*tokens.folded(at))) {
            report.add(tokens.span(at), "This column doesn't exist yet when the batch is compiled.");
        }
    };
    if let Command::Insert { table, columns: Some(columns), .. } = &step.command {
        check(table, *columns);
    }
    for change in &step.changes {
        change.table.iter().for_each(|table| check(table, change.tokens));
    }
}
