//! Reads `EXPLAIN FORMAT=TRADITIONAL`, the one form that MySQL and MariaDB share.
//!
//! A read-only session refuses to explain a write, and in any other MariaDB may run a function that writes. So a write
//! is explained by the SELECT that finds its rows.

use super::MySql;
use crate::classify::lex::{Kind, Tokens};
use crate::classify::query;
use crate::error::Result;
use crate::plan::Piece::{Author, Words};
use crate::plan::{Piece, Planner, Step, Subject};
use crate::response::ResultSet;
use crate::value::Value;

impl Planner for MySql {
    fn prefix(&self) -> &'static str {
        "EXPLAIN FORMAT=TRADITIONAL "
    }

    fn subject<'a>(&self, statement: Tokens<'a>) -> Subject<'a> {
        let verb = if statement.is(0, "with") { query::after_ctes(statement, 0).unwrap_or(0) } else { 0 };
        let is_modifier =
            |at| statement.kind(at) == Kind::Hint || statement.is_any(at, &["low_priority", "quick", "ignore"]);
        let rest = statement.skip((verb + 1..).find(|&at| !is_modifier(at)).unwrap_or(verb));
        let end = rest.level(0).find(|&at| rest.is(at, "returning") || rest.has(at, "on duplicate key"));
        let rest = rest.slice(0..end.unwrap_or(rest.len()));
        let query = match &*statement.folded(verb) {
            "update" => Some(update(rest)),
            "delete" => Some(delete(rest)),
            "insert" | "replace" => insert(rest),
            _ => return Subject::Itself,
        };
        query.map_or(Subject::Nothing, |query| {
            Subject::Query([Author(statement.slice(0..verb))].into_iter().chain(query).collect())
        })
    }

    fn read(&self, answer: &ResultSet) -> Result<Vec<Step>> {
        let mut selects: Vec<(Option<String>, Step)> = Vec::new();
        for row in &answer.rows {
            let cell = |name: &str| match row.get(answer.columns.iter().flatten().position(|own| own.name == name)?)? {
                Value::Int(number) => Some(number.to_string()),
                other => other.as_str().filter(|text| !text.is_empty()).map(str::to_owned),
            };
            let (id, step) = (cell("id"), access(&cell));
            match selects.last_mut().filter(|(last, _)| *last == id) {
                Some((_, select)) => select.children.push(step),
                None => {
                    let operation =
                        [cell("select_type"), id.clone()].into_iter().flatten().collect::<Vec<_>>().join(" ");
                    selects.push((id, Step { operation, children: vec![step], ..Step::default() }));
                }
            }
        }
        let is_alone = selects.len() == 1;
        Ok(selects.into_iter().flat_map(|(_, select)| if is_alone { select.children } else { vec![select] }).collect())
    }
}

fn access(cell: &impl Fn(&str) -> Option<String>) -> Step {
    let (kind, extra) = (cell("type"), cell("Extra"));
    let operation = match kind.as_deref() {
        Some("ALL") => "Table scan",
        Some("index") => "Index scan",
        Some("range") => "Range scan",
        Some("eq_ref" | "const" | "system") => "Unique lookup",
        Some("ref" | "ref_or_null") => "Lookup",
        other => other.unwrap_or("No table"),
    };
    let unused = cell("possible_keys").filter(|_| cell("key").is_none()).map(|keys| format!("could use {keys}"));
    Step {
        operation: operation.to_owned(),
        alias: cell("table"),
        index: cell("key"),
        rows: cell("rows").and_then(|rows| rows.split(' ').next()?.parse().ok()),
        full_scan: matches!(kind.as_deref(), Some("ALL" | "index")),
        sorts: extra.as_ref().is_some_and(|extra| extra.contains("filesort")),
        details: [cell("ref").map(|with| format!("on {with}")), unused, extra].into_iter().flatten().collect(),
        ..Step::default()
    }
}

/// The new values are selected too, since their subqueries are part of the work.
fn update(rest: Tokens<'_>) -> Vec<Piece<'_>> {
    let set = rest.find(&["set"]).unwrap_or(rest.len());
    let end = rest.level(set).find(|&at| rest.is_any(at, &["where", "order", "limit"])).unwrap_or(rest.len());
    let mut query = vec![Words("SELECT *")];
    for assignment in rest.slice(set + 1..end).split(&[","]) {
        let value = assignment.skip(assignment.find(&["=", ":="]).map_or(0, |at| at + 1));
        if (0..value.len()).any(|at| value.is(at, "select")) {
            query.extend([Words(","), Author(value)]);
        }
    }
    query.extend([Words("FROM"), Author(rest.slice(0..set)), Author(rest.skip(end))]);
    query
}

fn delete(rest: Tokens<'_>) -> Vec<Piece<'_>> {
    // In `DELETE FROM a USING a JOIN b`, unlike a join's own USING, no JOIN comes first.
    let using = rest.find(&["using", "join", "where"]).filter(|&at| rest.is(0, "from") && rest.is(at, "using"));
    let tables = using.or(rest.find(&["from"])).map_or(0, |at| at + 1);
    vec![Words("SELECT * FROM"), Author(rest.skip(tables))]
}

fn insert(rest: Tokens<'_>) -> Option<Vec<Piece<'_>>> {
    let is_query = |at| rest.is_any(at, &["select", "with", "table"]);
    let start = rest.level(0).find(|&at| {
        is_query(at) || rest.is_any(at, &["values", "value", "set"]) || rest.kind(at) == Kind::Open && is_query(at + 1)
    })?;
    if query::starts(rest.skip(start)) && !rest.is(start, "values") {
        return Some(vec![Author(rest.skip(start))]);
    }
    let (mut query, mut at) = (Vec::new(), start);
    while at < rest.len() {
        let is_subquery = rest.kind(at) == Kind::Open && is_query(at + 1);
        let end = if is_subquery { rest.after(at) } else { at + 1 };
        if is_subquery {
            query.extend([
                Words(if query.is_empty() { "SELECT EXISTS" } else { ", EXISTS" }),
                Author(rest.slice(at..end)),
            ]);
        }
        at = end;
    }
    (!query.is_empty()).then_some(query)
}
