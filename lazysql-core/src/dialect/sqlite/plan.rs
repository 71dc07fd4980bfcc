//! Reads `EXPLAIN QUERY PLAN`, which compiles a write too without running it.

use super::Sqlite;
use crate::error::Result;
use crate::plan::{Planner, Step};
use crate::response::ResultSet;
use crate::value::Value;

impl Planner for Sqlite {
    fn prefix(&self) -> &'static str {
        "EXPLAIN QUERY PLAN "
    }

    fn read(&self, answer: &ResultSet) -> Result<Vec<Step>> {
        // Each row comes after its parent, so this is the path from the root to the last row.
        let mut path = vec![(0, Step::default())];
        let climb_to = |path: &mut Vec<(i64, Step)>, parent: i64| {
            while path.len() > 1
                && let Some((_, done)) = path.pop_if(|(id, _)| *id != parent)
            {
                if let Some((_, above)) = path.last_mut() {
                    above.children.push(done);
                }
            }
        };
        for row in &answer.rows {
            if let [Value::Int(id), Value::Int(parent), _, Value::Text(detail)] = row.as_slice() {
                climb_to(&mut path, *parent);
                path.push((*id, step(detail)));
            }
        }
        climb_to(&mut path, 0);
        Ok(path.pop().map(|(_, root)| root.children).unwrap_or_default())
    }
}

/// Reads a line such as `SEARCH o USING INDEX by_day (day>?)`.
fn step(detail: &str) -> Step {
    let access = detail.split_once(' ').filter(|(verb, rest)| {
        matches!(*verb, "SCAN" | "SEARCH")
            && !rest.starts_with('(')
            && !rest.trim_end_matches('S').ends_with("CONSTANT ROW")
    });
    let Some((verb, rest)) = access else {
        return Step { operation: detail.to_owned(), sorts: detail.contains("TEMP B-TREE"), ..Step::default() };
    };
    let end = [" USING ", " VIRTUAL TABLE ", " LEFT-JOIN", " EXISTS"].iter().filter_map(|mark| rest.find(mark)).min();
    let (alias, how) = rest.split_at(end.unwrap_or(rest.len()));
    let named = how.strip_prefix(" USING INDEX ").or(how.strip_prefix(" USING COVERING INDEX "));
    let (index, remark) = match named.map(|named| named.split_at(named.find(" (").unwrap_or(named.len()))) {
        Some((index, remark)) => (Some(index.to_owned()), remark),
        None => (None, how),
    };
    let remarks = [remark.trim(), if named.is_some() && how.contains(" COVERING ") { "covering" } else { "" }];
    Step {
        operation: verb.to_owned(),
        alias: Some(alias.to_owned()),
        index,
        details: remarks.into_iter().filter(|remark| !remark.is_empty()).map(str::to_owned).collect(),
        // An automatic index is built by reading the whole table.
        full_scan: verb == "SCAN" && !how.contains("VIRTUAL TABLE") || how.contains(" AUTOMATIC "),
        ..Step::default()
    }
}
