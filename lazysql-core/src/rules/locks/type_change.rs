use crate::rules::{Report, Rule, Step, Trait};
use crate::syntax::{Op, Type};

pub(crate) static RULE: Rule = Rule {
    id: "type_change",
    summary: "A change of a column's type that rewrites the table. Where this file or an earlier one defined the \
        column, a change that only raises a limit passes.",
    reason: "Reads and writes wait while every row is written anew.",
    help: "Add a column of the new type, fill it in batches, and move the code over to it.",
    bad: "ALTER TABLE orders ALTER COLUMN id TYPE bigint;",
    good: "CREATE TABLE users (name varchar(50));\n\
        -- In a later file:\n\
        ALTER TABLE users ALTER COLUMN name TYPE varchar(200);",
    evidence: "Tested on PostgreSQL. SQL Server: from its documentation.",
    needs: &[Trait::RewritesTables, Trait::OnlineOption],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    for action in step.on_existing().filter(|action| action.op.new_type().is_some() && !super::is_online(action.tokens))
    {
        let Some((column, new)) = action.op.new_type() else { continue };
        let is_computed = matches!(action.op, Op::SetType { is_computed: true, .. });
        let doubt = match step.script.history.column(&action.table, column) {
            _ if is_computed => "",
            Some(old) if keeps_rows(step, &old.data_type, new) => continue,
            Some(_) => "",
            None => ", unless it only raises the old type's limit",
        };
        let message = format!("Changing {column} to {new} rewrites {} under an exclusive lock{doubt}.", action.table);
        report.add(action.tokens.whole(), message);
    }
}

fn keeps_rows(step: &Step<'_>, old: &Type, new: &Type) -> bool {
    let is_wider = old.size().zip(new.size()).is_some_and(|(old, new)| new >= old);
    if old.is_same(new) {
        return true;
    } else if !step.has(Trait::RewritesTables) {
        return old.name == new.name && new.is(&["varchar", "nvarchar", "varbinary"]) && is_wider;
    }
    let is_wider = is_wider || new.arguments.is_empty();
    let is_utc =
        || step.script.setting("timezone").is_some_and(|zone| matches!(&*zone.value, "utc" | "gmt" | "etc/utc" | "0"));
    !old.is_array
        && !new.is_array
        && is_wider
        && match (&*old.name, &*new.name) {
            ("varchar" | "text", "varchar" | "text") | ("cidr", "inet") => true,
            ("numeric", "numeric") => new.arguments.is_empty() || old.scale() == new.scale(),
            ("timestamp", "timestamptz") | ("timestamptz", "timestamp") => is_utc() && !step.script.is_before([12, 0]),
            (old, new) => old == new && matches!(new, "varbit" | "timestamp" | "timestamptz" | "time" | "timetz"),
        }
}
