//! A few rows for the reviewer's eyes.

use super::db::{Db, Room};
use super::image::{Packed, Row};
use super::incoming::{Batch, Incoming};
use super::plan::Chosen;
use super::shape::{Expression, Rows};
use super::table::Table;
use super::{Cell, RowSql, Sample, Shown};
use crate::catalog::Column;
use crate::error::Result;
use crate::render::cut_cell;
use crate::text::excerpt;
use crate::value::Value;

pub(crate) const SAMPLES: usize = 5;
const CELL_CHARS: usize = 200;
/// How much of what two long values share is shown before they differ.
const LEAD_CHARS: usize = 20;

fn shown(value: &Value<'_>) -> Shown {
    let cut = cut_cell(value, CELL_CHARS);
    Shown::Value(serde_json::json!(cut.as_ref().unwrap_or(value).plain()))
}

fn of_image(dialect: &dyn RowSql, column: &Column, cell: Packed<'_>) -> Value<'static> {
    dialect.plain(column, cell.value().to_static())
}

/// A value before and after. Cut at their ends alone, two long ones would look the same.
fn contrasted(values: [&Value<'_>; 2]) -> [Shown; 2] {
    let texts = values.map(|value| serde_json::json!(value.plain()));
    let [Some(old), Some(new)] = texts.each_ref().map(|text| text.as_str()) else { return values.map(shown) };
    let shared = old.chars().zip(new.chars()).take_while(|(old, new)| old == new).count();
    match old.char_indices().nth(shared.saturating_sub(LEAD_CHARS)).filter(|_| old != new && shared > 2 * LEAD_CHARS) {
        Some((start, _)) => [old, new].map(|text| shown(&Value::Text(format!("…{}", &text[start..]).into()))),
        None => values.map(shown),
    }
}

fn unevaluated(value: &Expression) -> Shown {
    Shown::Expression(excerpt(&value.source, CELL_CHARS).into_owned())
}

/// A row that goes from one image to another. Where it has both, only the columns that differ are shown.
pub(crate) fn between(dialect: &dyn RowSql, table: &Table, before: Option<&Row>, after: Option<&Row>) -> Sample {
    let cell = |(at, column): (usize, &Column)| {
        let [before, after] = [before, after].map(|row| row.map(|row| row.cell(at)));
        let [old, new] = match [before, after].map(|cell| cell.map(|cell| of_image(dialect, column, cell))) {
            [Some(old), Some(new)] => contrasted([&old, &new]).map(Some),
            one => one.map(|value| value.as_ref().map(shown)),
        };
        (before != after).then(|| Cell { column: column.name.clone(), before: old, after: new })
    };
    let key = before.map(|row| table.label(dialect, row)).unwrap_or_default();
    Sample { key, cells: table.columns.iter().enumerate().filter_map(cell).collect() }
}

/// A row whose columns are set to `values`, where those are known.
pub(super) fn assigned(
    dialect: &dyn RowSql,
    table: &Table,
    row: &Row,
    assignments: &[(usize, Expression)],
    values: Option<&Row>,
) -> Sample {
    let mut values = values.map(|values| values.cells().skip(table.columns.len()));
    let cell = |(at, value): &(usize, Expression)| {
        let column = &table.columns[*at];
        let new = values.as_mut().filter(|_| value.is_known).and_then(Iterator::next);
        let old = of_image(dialect, column, row.cell(*at));
        let [before, after] = match new {
            Some(new) => contrasted([&old, &new.value()]),
            None => [shown(&old), unevaluated(value)],
        };
        Cell { column: column.name.clone(), before: Some(before), after: Some(after) }
    };
    Sample { key: table.label(dialect, row), cells: assignments.iter().map(cell).collect() }
}

/// Samples of an UPDATE or DELETE: of `rows`, or without those of the first of its `count`.
pub(super) async fn edit(db: &mut Db<'_>, chosen: &Chosen, rows: Option<&[Row]>, count: u64) -> Result<Vec<Sample>> {
    let (Chosen { table, selection, .. }, dialect) = (chosen, db.dialect);
    let images = table.images(dialect, &selection.alias, table.columns.len());
    let query = |list: &str, also: Option<&str>, rows: u64| {
        format!("{}{}", selection.with, dialect.first_rows(&selection.with_others(list, also), rows))
    };
    let mut rows = match rows {
        Some(rows) => rows.to_vec(),
        None => db.rows(&[query(&images, None, count.min(SAMPLES as u64))]).await?,
    };
    rows.dedup();
    let Some(assignments) = chosen.assignments.as_ref().filter(|_| !rows.is_empty()) else {
        return Ok(rows.iter().map(|row| between(dialect, table, Some(row), None)).collect());
    };
    let known = assignments.iter().filter(|(_, value)| value.is_known);
    let list = known.fold(images, |list, (at, value)| list + ", " + &dialect.stored(&table.columns[*at], &value.sql));
    let keys = table.matching(dialect, &selection.alias, &table.key_positions(), &rows).pop();
    let most = 20 * SAMPLES;
    // A value that a query can't work out is shown as its SQL.
    let new = db.rows(&[query(&list, keys.as_deref(), most as u64)]).await.unwrap_or_default();
    let is_whole = new.len() < most || !selection.is_joined && selection.others.is_none();
    let sample = |row: &Row| {
        let mut matches = new.iter().filter(|new| new.start(table.columns.len()) == row.start(table.columns.len()));
        // Where a join offers a row several values, the server takes any.
        let values = matches.next().filter(|first| is_whole && matches.all(|other| other == *first));
        assigned(dialect, table, row, assignments, values)
    };
    Ok(rows.iter().map(sample).collect())
}

/// The first rows that an INSERT brings.
pub(super) async fn incoming(db: &mut Db<'_>, incoming: &Incoming, batch: &Batch) -> Vec<Sample> {
    let sample = |values: Vec<Shown>| {
        let cell =
            |(column, value): (&Column, _)| Cell { column: column.name.clone(), before: None, after: Some(value) };
        Sample { key: String::new(), cells: incoming.columns.iter().zip(values).map(cell).collect() }
    };
    let Rows::Values(tuples) = &incoming.insert.rows else {
        let values = |row: &Row| row.cells().map(|cell| shown(&cell.value())).collect();
        return batch.rows.iter().take(SAMPLES).map(values).map(sample).collect();
    };
    let mut samples = Vec::new();
    for tuple in tuples.iter().take(SAMPLES) {
        let is_known = |value: &Expression| value.is_known && !value.has_query;
        let known = incoming.columns.iter().zip(tuple).filter(|(_, value)| is_known(value));
        let list: Vec<_> = known.map(|(column, value)| db.dialect.stored(column, &value.sql)).collect();
        let found = match list.is_empty() {
            true => None,
            false => {
                db.read(&format!("SELECT {}", list.join(", ")), Room::FULL).await.ok().and_then(|mut it| it.rows.pop())
            }
        };
        let mut cells = found.iter().flat_map(Row::cells);
        let value = |value: &Expression| match is_known(value).then(|| cells.next()).flatten() {
            Some(cell) => shown(&cell.value()),
            None => unevaluated(value),
        };
        samples.push(sample(tuple.iter().map(value).collect()));
    }
    samples
}

/// The first rows of `SELECT {query}`, as rows to come.
pub(super) async fn of_query(db: &mut Db<'_>, with: &str, query: &str) -> Result<Vec<Sample>> {
    let found = db.read(&format!("{with}{}", db.dialect.first_rows(query, SAMPLES as u64)), Room::FULL).await?;
    let cell = |(name, cell): (&String, Packed<'_>)| Cell {
        column: name.clone(),
        before: None,
        after: Some(shown(&cell.value())),
    };
    let sample =
        |row: &Row| Sample { key: String::new(), cells: found.names.iter().zip(row.cells()).map(cell).collect() };
    Ok(found.rows.iter().map(sample).collect())
}
