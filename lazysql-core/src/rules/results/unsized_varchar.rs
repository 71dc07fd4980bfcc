use crate::rules::{Report, Rule, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "unsized_varchar",
    summary: "A varchar, nvarchar or varbinary column without a length.",
    reason: "It holds one character.",
    help: "Give it a length, or MAX.",
    bad: "CREATE TABLE users (name nvarchar);",
    good: "CREATE TABLE users (name nvarchar(200));",
    evidence: "From SQL Server's documentation.",
    needs: &[Trait::Batches],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    for (action, data_type) in
        step.types().filter(|(_, found)| found.is(&["varchar", "nvarchar", "varbinary"]) && found.arguments.is_empty())
    {
        report.add(action.tokens.whole(), format!("Without a length, {data_type} means {data_type}(1)."));
    }
}
