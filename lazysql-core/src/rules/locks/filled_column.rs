use crate::rules::{Report, Rule, Step, Trait};
use crate::syntax::Op;

pub(crate) static RULE: Rule = Rule {
    id: "filled_column",
    summary: "A new serial, identity or stored generated column on an existing table.",
    reason: "The server computes a value for every row while the table is locked.",
    help: "Add a plain nullable column and fill it in batches, or make the generated column virtual.",
    bad: "ALTER TABLE orders ADD COLUMN number bigserial;",
    good: "ALTER TABLE orders ADD COLUMN number bigint;",
    evidence: "Tested on PostgreSQL, MariaDB and MySQL. SQL Server: from its documentation.",
    needs: &[Trait::Server],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    for action in step.on_existing() {
        if let Op::AddColumn(column) = &action.op
            && (column.is_numbered || column.is_stored())
        {
            let message = format!("{} is locked while {} is computed for every row.", action.table, column.name);
            report.add(action.tokens.whole(), message);
        }
    }
}
