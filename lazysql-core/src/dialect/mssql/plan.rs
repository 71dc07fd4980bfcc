//! Reads the rows of `SHOWPLAN_ALL`.
//!
//! A server that ignored that setting would run what it was sent. So a write is explained by the SELECT that finds its
//! rows.

use std::collections::HashMap;

use super::{LEXICON, MsSql};
use crate::catalog::Name;
use crate::classify::lex::{Kind, Lexed, Tokens};
use crate::classify::query;
use crate::error::Result;
use crate::plan::Piece::{Author, Words};
use crate::plan::{Piece, Planner, Step, Subject};
use crate::response::ResultSet;
use crate::value::Value;

impl Planner for MsSql {
    fn prefix(&self) -> &'static str {
        ""
    }

    fn subject<'a>(&self, statement: Tokens<'a>) -> Subject<'a> {
        let verb = if statement.is(0, "with") { query::after_ctes(statement, 0).unwrap_or(0) } else { 0 };
        let mut start = verb + 1;
        if statement.is(start, "top") {
            start = statement.after(start + 1);
            start += usize::from(statement.is(start, "percent"));
        }
        let (top, rest) = (statement.slice(verb + 1..start), statement.skip(start));
        let rest = rest.skip(usize::from(rest.is_any(0, &["from", "into"])));
        let query = match &*statement.folded(verb) {
            "update" | "delete" => Some([Words("SELECT"), Author(top)].into_iter().chain(found_rows(rest)).collect()),
            "merge" => merged_rows(rest),
            "insert" => inserted_rows(rest),
            _ => return Subject::Itself,
        };
        query.map_or(Subject::Nothing, |query: Vec<_>| {
            Subject::Query([Author(statement.slice(0..verb))].into_iter().chain(query).collect())
        })
    }

    fn read(&self, answer: &ResultSet) -> Result<Vec<Step>> {
        // A step comes after its parent, so from the end each has all its children when it is reached.
        let mut children: HashMap<Option<i64>, Vec<Step>> = HashMap::new();
        let mut roots = Vec::new();
        for row in answer.rows.iter().rev() {
            let cell = |name: &str| row.get(answer.columns.iter().flatten().position(|own| own.name == name)?);
            let text = |name| cell(name).and_then(Value::as_str).unwrap_or_default();
            let number = |name| match cell(name)? {
                Value::Int(number) => Some(*number as f64),
                Value::Float(number) => Some(*number),
                _ => None,
            };
            let id = |name| number(name).map(|id| id as i64);
            let mut own = children.remove(&id("NodeId")).unwrap_or_default();
            own.reverse();
            if text("Type") != "PLAN_ROW" {
                roots.splice(0..0, own.into_iter().chain(children.drain().flat_map(|(_, steps)| steps)));
                continue;
            }
            let (physical, logical) = (text("PhysicalOp"), text("LogicalOp"));
            let mut step = Step {
                operation: if logical == physical { physical.to_owned() } else { format!("{physical} ({logical})") },
                rows: number("EstimateRows").map(|rows| rows.round() as u64),
                cost: number("TotalSubtreeCost"),
                full_scan: physical == "Table Scan" || physical.ends_with("Index Scan"),
                sorts: physical == "Sort",
                children: own,
                ..Step::default()
            };
            let argument = read_object(text("Argument"), &mut step);
            step.details = [argument, text("Warnings")].into_iter().filter(|d| !d.is_empty()).map(Into::into).collect();
            children.entry(id("Parent")).or_default().push(step);
        }
        Ok(roots)
    }
}

/// Takes `OBJECT:([database].[schema].[table].[index] AS [alias])` from an argument's start, and gives the rest.
fn read_object<'a>(argument: &'a str, step: &mut Step) -> &'a str {
    let Some(rest) = argument.strip_prefix("OBJECT:") else { return argument };
    let lexed = Lexed::new(&LEXICON, rest);
    let tokens = lexed.tokens();
    let Some(close) = tokens.partner(0) else { return argument };
    let (path, name) = (tokens.inside(0), |at: usize| tokens.name(at + 1).into_owned());
    let end = path.find(&["as"]).unwrap_or(path.len());
    step.table = (end >= 5).then(|| Name::new(Some(&name(2)), &name(4)));
    step.index = (end >= 7).then(|| name(6));
    step.alias = (end < path.len()).then(|| name(end + 1));
    rest[tokens.span(close).end..].trim_start_matches([',', ' '])
}

/// What follows SELECT, for an UPDATE or a DELETE from its target on. New values with subqueries are part of the work.
fn found_rows(rest: Tokens<'_>) -> Vec<Piece<'_>> {
    let next = |start, words: &[&str]| {
        let is_clause = |&at: &usize| rest.is_any(at, words) && !rest.is(at.wrapping_sub(1), "distinct");
        rest.level(start).find(is_clause).unwrap_or(rest.len())
    };
    let target_end = next(0, &["set", "output", "from", "where", "option"]);
    let (values_end, tail) =
        (next(target_end, &["output", "from", "where", "option"]), next(0, &["from", "where", "option"]));
    let mut query = vec![Words("*")];
    for assignment in rest.slice((target_end + 1).min(values_end)..values_end).split(&[","]) {
        if let Some(open) = (0..assignment.len()).find(|&at| assignment.has(at, "( select")) {
            query.extend([Words(","), Author(assignment.slice(open..assignment.after(open)))]);
        }
    }
    let from = (tail + 1..rest.len()).filter(|_| rest.is(tail, "from"));
    let target = rest.slice(0..target_end);
    let last_name = target.find(&["with"]).unwrap_or(target.len()).wrapping_sub(1);
    // The target may be one of the tables in FROM, or stand beside them.
    if from
        .clone()
        .any(|at| rest.is_name(at) && rest.kind(at + 1) != Kind::Dot && rest.folded(at) == target.folded(last_name))
    {
        query.push(Author(rest.skip(tail)));
    } else if rest.is(tail, "from") {
        query.extend([Words("FROM"), Author(target), Words(","), Author(rest.skip(tail + 1))]);
    } else {
        query.extend([Words("FROM"), Author(target), Author(rest.skip(tail))]);
    }
    query
}

fn merged_rows(rest: Tokens<'_>) -> Option<Vec<Piece<'_>>> {
    let using = rest.find(&["using"])?;
    let end = rest.level(using).find(|&at| rest.has(at, "when [not] matched"))?;
    // A MERGE has its hints before its alias, where a query can't.
    let hints = rest.slice(0..using).find(&["with"]).map_or(using..using, |with| with..rest.after(with + 1));
    let (name, alias) = (Author(rest.slice(0..hints.start)), Author(rest.slice(hints.end..using)));
    Some(vec![Words("SELECT * FROM"), name, alias, Words("FULL JOIN"), Author(rest.slice(using + 1..end))])
}

fn inserted_rows(rest: Tokens<'_>) -> Option<Vec<Piece<'_>>> {
    let start = rest.level(0).find(|&at| rest.is_any(at, &["select", "values"]) || rest.has(at, "( select"))?;
    if !rest.is(start, "values") {
        return Some(vec![Author(rest.skip(start))]);
    }
    let (mut query, mut at) = (Vec::new(), start);
    while at < rest.len() {
        let is_subquery = rest.has(at, "( select");
        let end = if is_subquery { rest.after(at) } else { at + 1 };
        if is_subquery {
            query.extend([Words(if query.is_empty() { "SELECT" } else { "," }), Author(rest.slice(at..end))]);
        }
        at = end;
    }
    (!query.is_empty()).then_some(query)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::classify::Effect;
    use crate::dialect::Dialect;
    use crate::value::Column;

    #[test]
    fn a_write_is_explained_by_a_read() {
        for (write, read) in [
            ("DELETE TOP (5) t OUTPUT deleted.id WHERE a = 1", "SELECT TOP (5) * FROM t WHERE a = 1"),
            ("DELETE x FROM t x JOIN u ON u.id = x.id", "SELECT * FROM t x JOIN u ON u.id = x.id"),
            ("UPDATE t SET a = 1, b = (SELECT max(b) FROM u)", "SELECT * , (SELECT max(b) FROM u) FROM t"),
            ("UPDATE t SET a = u.a FROM u WHERE u.id = t.id", "SELECT * FROM t , u WHERE u.id = t.id"),
            ("WITH c AS (SELECT 1 n) INSERT t (a) SELECT n FROM c", "WITH c AS (SELECT 1 n) SELECT n FROM c"),
            ("INSERT INTO t VALUES (1, (SELECT 2))", "SELECT (SELECT 2)"),
            (
                "MERGE INTO t WITH (HOLDLOCK) x USING u ON u.id = x.id WHEN MATCHED THEN DELETE;",
                "SELECT * FROM t x FULL JOIN u ON u.id = x.id",
            ),
        ] {
            let lexed = Lexed::new(&LEXICON, write);
            let Subject::Query(pieces) = MsSql.subject(lexed.tokens()) else { panic!("{write}") };
            let words = pieces.iter().filter_map(|piece| match piece {
                Words(words) => Some(*words),
                Author(tokens) => (!tokens.is_empty()).then(|| tokens.source()),
            });
            assert_eq!(words.collect::<Vec<_>>().join(" "), read);
            assert_eq!(MsSql.analyze(read).effect, Effect::Read, "{read}");
        }
    }

    #[test]
    fn the_rows_of_a_plan_become_a_tree() {
        let names = ["NodeId", "Parent", "PhysicalOp", "LogicalOp", "Argument", "Type", "EstimateRows"];
        let row = |node: i64, parent: i64, texts: [&str; 4]| {
            [node.into(), parent.into()].into_iter().chain(texts.map(Value::from)).chain([Value::Float(9.6)]).collect()
        };
        let seek = "OBJECT:([d].[dbo].[u].[by id] AS [x]), SEEK:([x].[id]=(1))";
        let answer = ResultSet {
            columns: Some(names.map(|name| Column { name: name.into(), type_name: String::new() }).into()),
            rows: vec![
                row(1, 0, ["", "", "1", "SELECT"]),
                row(2, 1, ["Nested Loops", "Inner Join", "", "PLAN_ROW"]),
                row(3, 2, ["Table Scan", "Table Scan", "OBJECT:([d].[dbo].[t])", "PLAN_ROW"]),
                row(4, 2, ["Index Seek", "Index Seek", seek, "PLAN_ROW"]),
            ],
            ..ResultSet::default()
        };
        let steps = MsSql.read(&answer).unwrap();
        let ([join], [scan, seek]) = (&steps[..], &steps[0].children[..]) else { panic!("{steps:?}") };
        assert_eq!((&*join.operation, join.rows), ("Nested Loops (Inner Join)", Some(10)));
        assert_eq!((scan.full_scan, &scan.table), (true, &Some(Name::new(Some("dbo"), "t"))));
        assert_eq!((seek.index.as_deref(), seek.alias.as_deref()), (Some("by id"), Some("x")));
        assert_eq!(seek.details, ["SEEK:([x].[id]=(1))"]);
    }
}
