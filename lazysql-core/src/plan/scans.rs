//! Points out the full scans of large tables.

use super::{Plan, Step};
use crate::catalog::{Name, Object};
use crate::classify::lex::{Kind, Tokens};
use crate::schema::mentions::{self, Mention};
use crate::schema::spelling::{Speller, about, one_line};

/// From this many rows on, a table is large.
const LARGE: u64 = 10_000;

fn each_step(steps: &mut [Step], visit: &mut impl FnMut(&mut Step)) {
    for step in steps {
        visit(step);
        each_step(&mut step.children, visit);
    }
}

/// Names the table of each step for which the engine gave only an alias.
pub(crate) fn name_tables(plan: &mut Plan, named: &[Mention]) {
    each_step(&mut plan.steps, &mut |step| {
        let Some(alias) = step.alias.as_ref().filter(|_| step.table.is_none()) else { return };
        let is_called = |table: &&Mention| {
            let qualified = table.name.schema.iter().map(|schema| format!("{schema}.{}", table.name.name));
            qualified.chain([table.alias.clone()]).any(|name| name.eq_ignore_ascii_case(alias))
        };
        // Otherwise it is a table inside a view, or one of the engine's own making.
        step.table =
            Some(named.iter().find(is_called).map_or_else(|| Name::new(None, alias), |table| table.name.clone()));
    });
}

/// The tables that are read in full, those with the costliest scans first.
pub(crate) fn scanned(plan: &Plan, statement: Tokens<'_>) -> Vec<Name> {
    let needs_all = |at| {
        statement.kind(at) == Kind::Open
            || statement.is_any(at, &["where", "group", "distinct", "join", "union", "offset"])
    };
    let is_limited = statement.find(&["limit", "fetch"]).is_some() && !(0..statement.len()).any(needs_all);
    if is_limited && !plan.all_steps().any(|step| step.sorts) {
        return Vec::new();
    }
    let mut scans: Vec<_> = plan.all_steps().filter(|step| step.full_scan).collect();
    scans.sort_by(|a, b| b.cost.unwrap_or_default().total_cmp(&a.cost.unwrap_or_default()));
    let mut seen = std::collections::HashSet::new();
    scans.into_iter().filter_map(|step| step.table.clone()).filter(|table| seen.insert(table.clone())).collect()
}

/// Adds a warning if the table called `name` is large, by the catalog's estimate or by the plan's.
pub(crate) fn judge(plan: &mut Plan, speller: Speller<'_>, statement: Tokens<'_>, name: &Name, table: Option<&Object>) {
    let (mut largest, mut aliases) = (None, vec![name.name.clone()]);
    each_step(&mut plan.steps, &mut |step| {
        if step.full_scan && step.table.as_ref() == Some(name) {
            step.large_table_rows = table.and_then(|table| table.rows).max(step.rows).filter(|rows| *rows >= LARGE);
            largest = largest.max(step.large_table_rows);
            aliases.extend(step.alias.clone());
        }
    });
    let Some(rows) = largest else { return };
    let shown = table.map_or_else(|| speller.word(&name.name).into(), |table| speller.object(table));
    let mut warning = format!("Full scan of {shown} ({} rows).", about(rows));
    let unindexed = table.map(|table| unindexed(table, statement, &aliases)).unwrap_or_default();
    if !unindexed.is_empty() {
        warning += &format!(" No index starts with {}.", speller.list(&unindexed));
    }
    plan.warnings.push(one_line(&warning));
}

/// The table's columns that stand in a WHERE, and first in no index.
fn unindexed<'a>(table: &'a Object, statement: Tokens<'_>, aliases: &[String]) -> Vec<&'a str> {
    let (mut in_where, mut enclosing, mut found) = (false, Vec::new(), Vec::new());
    for at in 0..statement.len() {
        match statement.kind(at) {
            Kind::Open => enclosing.push(in_where),
            Kind::Close => in_where = enclosing.pop().unwrap_or_default(),
            _ if statement.is_any(at, &["where", "select", "group", "order", "returning"]) => {
                in_where = statement.is(at, "where")
            }
            _ if in_where && statement.is_name(at) && !matches!(statement.kind(at + 1), Kind::Dot | Kind::Open) => {
                let is_own = mentions::qualifier(statement, at)
                    .is_none_or(|qualifier| aliases.iter().any(|alias| alias.eq_ignore_ascii_case(&qualifier)));
                let name = statement.name(at);
                let column = table.columns.iter().find(|column| is_own && column.name.eq_ignore_ascii_case(&name));
                found.extend(column.map(|column| column.name.as_str()).filter(|name| !found.contains(name)));
            }
            _ => {}
        }
    }
    let leading: Vec<_> = table.indexes.iter().filter_map(|index| index.parts.first()?.column.as_deref()).collect();
    found.retain(|name| !leading.contains(name));
    found.truncate(5);
    found
}
