//! Reads `EXPLAIN (FORMAT JSON)`, which plans a write too without running it.

use serde_json::Value as Json;

use super::Postgres;
use crate::catalog::Name;
use crate::error::{Code, Error, Result};
use crate::plan::{Planner, Step};
use crate::response::ResultSet;

/// The properties worth their tokens, and what to call them.
const DETAILS: [(&str, &str); 11] = [
    ("Subplan Name", "as"),
    ("CTE Name", "of"),
    ("Function Name", "of"),
    ("Index Cond", "on"),
    ("Hash Cond", "on"),
    ("Merge Cond", "on"),
    ("Join Filter", "where"),
    ("Filter", "where"),
    ("One-Time Filter", "if"),
    ("Group Key", "by"),
    ("Sort Key", "by"),
];

impl Planner for Postgres {
    /// Only `VERBOSE` gives each table's schema.
    fn prefix(&self) -> &'static str {
        "EXPLAIN (VERBOSE, FORMAT JSON) "
    }

    fn read(&self, answer: &ResultSet) -> Result<Vec<Step>> {
        let json = answer.rows.iter().flatten().find_map(|cell| cell.as_str()).unwrap_or_default();
        let plans: Vec<Json> = serde_json::from_str(json).map_err(|cause| {
            Error::new(Code::TooLarge, format!("the plan can't be read: {cause}")).help("run EXPLAIN as a query")
        })?;
        Ok(plans.iter().filter_map(|plan| plan.get("Plan")).map(step).collect())
    }
}

fn step(node: &Json) -> Step {
    let text = |key: &str| node[key].as_str();
    let kind = text("Node Type").unwrap_or_default();
    let words = [
        (node["Parallel Aware"] == true).then_some("Parallel"),
        text("Partial Mode").filter(|mode| *mode != "Simple"),
        text("Join Type").filter(|join| *join != "Inner"),
        text("Operation").filter(|_| kind == "ModifyTable").or(Some(kind)),
    ];
    let detail = |(key, label): &(&str, &str)| {
        let list = node[key].as_array().map(|keys| keys.iter().filter_map(Json::as_str).collect::<Vec<_>>().join(", "));
        Some(format!("{label} {}", list.as_deref().or(text(key))?))
    };
    let table = text("Relation Name").map(|name| Name::new(text("Schema"), name));
    let is_unbounded = matches!(kind, "Index Scan" | "Index Only Scan") && node.get("Index Cond").is_none();
    Step {
        operation: words.into_iter().flatten().collect::<Vec<_>>().join(" "),
        alias: text("Alias").filter(|_| table.is_some()).map(str::to_owned),
        table,
        index: text("Index Name").map(str::to_owned),
        details: DETAILS.iter().filter_map(detail).collect(),
        rows: node["Plan Rows"].as_f64().filter(|_| kind != "ModifyTable").map(|rows| rows as u64),
        cost: node["Total Cost"].as_f64(),
        full_scan: kind == "Seq Scan" || is_unbounded && node.get("Order By").is_none(),
        large_table_rows: None,
        sorts: kind == "Sort",
        children: node["Plans"].as_array().into_iter().flatten().map(step).collect(),
    }
}
