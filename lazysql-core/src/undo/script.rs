//! Writes the SQL that reverses a write.

use std::collections::HashMap;
use std::sync::Arc;

use super::order::{matches, needs, sorted};
use super::{RowChange, UndoData};
use crate::catalog::Event;
use crate::impact::image::{Packed, Row};
use crate::impact::sample::{SAMPLES, between};
use crate::impact::sql::bind;
use crate::impact::table::Table;
use crate::impact::{Change, Guard, RowSql, StatementImpact};

/// SQL Server takes 1,000 rows in one INSERT, and older MySQL servers 4 MiB in one statement.
const INSERT_ROWS: usize = 500;
const INSERT_BYTES: usize = 256 << 10;

const DETAILED_STATEMENTS: usize = 20;

/// One statement, and what it does.
pub(super) type Line = (String, StatementImpact);

/// A row as it is, and as it must become.
type Pair<'a> = (&'a Row, &'a Row);

struct Script<'a> {
    dialect: &'a dyn RowSql,
    lines: Vec<Line>,
}

pub(super) fn text(lines: &[Line]) -> String {
    lines.iter().map(|(sql, _)| sql.as_str()).collect::<Vec<_>>().join(";\n")
}

pub(super) fn write(dialect: &dyn RowSql, data: &UndoData, tables: &[Arc<Table>]) -> Vec<Line> {
    let mut script = Script { dialect, lines: Vec::new() };
    let objects: Vec<_> = tables.iter().map(|table| &table.object).collect();
    script.lines.extend(dialect.restoring(&objects).map(|sql| (sql.to_owned(), setting())));
    for step in data.steps.iter().rev() {
        let step: Vec<_> = step.iter().filter_map(|(index, changes)| Some((&**tables.get(*index)?, changes))).collect();
        let mut deleted = Vec::new();
        for &(table, changes) in &step {
            let new: Vec<_> = changes.iter().filter(|it| it.before.is_none()).flat_map(RowChange::rows).collect();
            let old = changes.iter().filter(|change| change.after.is_none()).flat_map(RowChange::rows);
            deleted.extend(old.map(|row| (table, row)));
            script.delete(table, &new);
        }
        // A row whose reference was cleared gets it back once its parent is there. Any other may hold a unique value
        // that a deleted row needs.
        let mut waiting = Vec::new();
        for &(table, changes) in &step {
            let pairs: Vec<_> = changes.iter().filter_map(|it| it.after.as_ref().zip(it.before.as_ref())).collect();
            let olds: Vec<_> = pairs.iter().map(|(_, old)| (table, *old)).collect();
            let mut waits = vec![false; pairs.len()];
            references(&olds, &deleted).into_iter().for_each(|(child, ..)| waits[child] = true);
            let those = |wanted| {
                pairs.iter().zip(&waits).filter(|(_, it)| **it == wanted).map(|(pair, _)| *pair).collect::<Vec<_>>()
            };
            script.update(table, &those(false));
            waiting.push((table, those(true)));
        }
        script.insert(deleted);
        waiting.iter().for_each(|(table, pairs)| script.update(table, pairs));
    }
    script.lines
}

fn setting() -> StatementImpact {
    StatementImpact { change: Change::Nothing, rows: Some(0), guard: Guard::NotNeeded, ..Default::default() }
}

/// Each child that refers to one of the parents: both of their indices, and the child's columns.
fn references(children: &[(&Table, &Row)], parents: &[(&Table, &Row)]) -> Vec<(usize, usize, Vec<usize>)> {
    fn rows<'a>(all: &'a [(&Table, &'a Row)], table: &'a Table) -> impl Iterator<Item = (usize, &'a Row)> {
        all.iter().enumerate().filter(move |(_, it)| std::ptr::eq(it.0, table)).map(|(index, it)| (index, it.1))
    }
    let (mut found, parent_tables) = (Vec::new(), tables_of(parents));
    for child in tables_of(children) {
        for key in &child.object.foreign_keys {
            let Some(parent) = parent_tables.iter().find(|table| table.name == key.target) else { continue };
            let (columns, referred) = (child.positions(&key.columns), parent.positions(&key.target_columns));
            let pairs = matches((rows(children, child), &columns), (rows(parents, parent), &referred));
            found.extend(pairs.into_iter().map(|(child, parent)| (child, parent, columns.clone())));
        }
    }
    found
}

fn tables_of<'a>(rows: &[(&'a Table, &Row)]) -> Vec<&'a Table> {
    let mut tables: Vec<&Table> = Vec::new();
    for (table, _) in rows {
        if !tables.iter().any(|known| std::ptr::eq(*known, *table)) {
            tables.push(table);
        }
    }
    tables
}

impl Script<'_> {
    /// Adds statements that between them turn each first row into the second.
    fn add(&mut self, table: &Table, statements: Vec<String>, rows: &[(Option<&Row>, Option<&Row>)]) {
        let (change, event) = match rows.first() {
            Some((None, _)) => (Change::Insert, Event::Insert),
            Some((_, None)) => (Change::Delete, Event::Delete),
            _ => (Change::Update, Event::Update),
        };
        let shown = rows.iter().take(if self.lines.len() < DETAILED_STATEMENTS { SAMPLES } else { 0 });
        let mut impact = Some(StatementImpact {
            change,
            table: Some(table.name.clone()),
            rows: Some(rows.len() as u64),
            guard: Guard::Keys,
            samples: shown.map(|(now, then)| between(self.dialect, table, *now, *then)).collect(),
            triggers: table.triggers(event).collect(),
            ..Default::default()
        });
        for sql in statements {
            let impact = impact.take_if(|_| !sql.starts_with("SET ")).unwrap_or_else(setting);
            self.lines.push((sql, impact));
        }
    }

    /// Calls `add` with each part of `items` that one condition can name by key, and that condition.
    fn by_key<T>(&mut self, table: &Table, items: &[T], row: fn(&T) -> &Row, add: &impl Fn(&mut Self, &[T], &str)) {
        match &table.matching(self.dialect, "", &table.key_positions(), items.iter().map(row))[..] {
            [] => {}
            [only] => add(self, items, &bind(self.dialect, only, &[]).0),
            _ => items.chunks(items.len().div_ceil(8)).for_each(|part| self.by_key(table, part, row, add)),
        }
    }

    fn delete(&mut self, table: &Table, rows: &[&Row]) {
        let all: Vec<_> = rows.iter().map(|row| (table, *row)).collect();
        let links = references(&all, &all);
        // MySQL checks each row as it goes, so children go first.
        let (order, is_sound) = sorted(&needs(rows.len(), links.iter().map(|(child, parent, _)| (*parent, *child))));
        let rows: Vec<_> = order.into_iter().map(|index| rows[index]).collect();
        for part in rows.chunks(if links.is_empty() || !is_sound { usize::MAX } else { 1 }) {
            self.by_key(table, part, |row| row, &|script, rows, keys| {
                let rows: Vec<_> = rows.iter().map(|row| (Some(*row), None)).collect();
                script.add(table, vec![format!("DELETE FROM {} WHERE {keys}", table.quoted)], &rows);
            });
        }
    }

    fn assignments(&self, table: &Table, (now, then): Pair<'_>) -> String {
        let cells = table.columns.iter().zip(now.cells().zip(then.cells()));
        // The server would stamp a column with `ON UPDATE` unless it is set.
        let set = cells
            .filter(|(column, (now, then))| column.generated.is_none() && (now != then || column.on_update.is_some()));
        let set = set.map(|(column, (_, then))| {
            format!("{} = {}", self.dialect.quote(&column.name), self.dialect.literal(Some(column), &then.value()))
        });
        set.collect::<Vec<_>>().join(", ")
    }

    fn update(&mut self, table: &Table, pairs: &[Pair<'_>]) {
        // A row can only have a unique value back once the row that holds it has let go.
        let mut links = Vec::new();
        for key in table.object.unique_keys() {
            let columns: Vec<_> = key.iter().filter_map(|name| table.position(name)).collect();
            let moved = || {
                pairs
                    .iter()
                    .enumerate()
                    .filter(|(_, (now, then))| columns.iter().any(|&at| now.cell(at) != then.cell(at)))
            };
            links.extend(matches(
                (moved().map(|(at, it)| (at, it.1)), &columns),
                (moved().map(|(at, it)| (at, it.0)), &columns),
            ));
        }
        links.retain(|(seeker, holder)| seeker != holder);
        let (order, is_sound) = sorted(&needs(pairs.len(), links.iter().copied()));
        if !is_sound {
            return self.swap(table, pairs);
        }
        let (mut groups, mut places): (Vec<(String, Vec<Pair<'_>>)>, _) = (Vec::new(), HashMap::new());
        for pair in order.into_iter().map(|index| pairs[index]) {
            let set = self.assignments(table, pair);
            let place =
                if links.is_empty() { *places.entry(set.clone()).or_insert(groups.len()) } else { groups.len() };
            groups.extend((place == groups.len()).then(|| (set, Vec::new())));
            groups[place].1.push(pair);
        }
        for (set, pairs) in groups.iter().filter(|(set, _)| !set.is_empty()) {
            self.by_key(table, pairs, |pair| pair.0, &|script, pairs, keys| script.add_update(table, set, keys, pairs));
        }
    }

    fn add_update(&mut self, table: &Table, set: &str, keys: &str, pairs: &[Pair<'_>]) {
        let rows: Vec<_> = pairs.iter().map(|(now, then)| (Some(*now), Some(*then))).collect();
        self.add(table, vec![format!("UPDATE {} SET {set} WHERE {keys}", table.quoted)], &rows);
    }

    /// Rows that traded unique values did so in one statement, and only one statement can trade them back.
    fn swap(&mut self, table: &Table, pairs: &[Pair<'_>]) {
        let key =
            |row| bind(self.dialect, &table.matching(self.dialect, "", &table.key_positions(), [row]).concat(), &[]).0;
        let keys: Vec<_> = pairs.iter().map(|(now, _)| key(*now)).collect();
        let mut set = Vec::new();
        for (at, column) in table.columns.iter().enumerate().filter(|(_, column)| column.generated.is_none()) {
            let cases = pairs.iter().zip(&keys).filter(|((now, then), _)| now.cell(at) != then.cell(at));
            let cases: String = cases
                .map(|((_, then), key)| {
                    format!(" WHEN {key} THEN {}", self.dialect.literal(Some(column), &then.cell(at).value()))
                })
                .collect();
            let name = self.dialect.quote(&column.name);
            set.extend((!cases.is_empty()).then(|| format!("{name} = CASE{cases} ELSE {name} END")));
        }
        let all =
            table.matching(self.dialect, "", &table.key_positions(), pairs.iter().map(|pair| pair.0)).join(" OR ");
        self.add_update(table, &set.join(", "), &bind(self.dialect, &all, &[]).0, pairs);
    }

    /// Parents come first. Rows that refer to each other come back without those references, and get them after.
    fn insert(&mut self, mut rows: Vec<(&Table, &Row)>) {
        let tables = tables_of(&rows);
        let refers =
            |child: &Table, parent: &Table| child.object.foreign_keys.iter().any(|key| key.target == parent.name);
        let parents =
            |child: usize| (0..tables.len()).filter(|&at| at != child && refers(tables[child], tables[at])).collect();
        let ranks = sorted(&(0..tables.len()).map(parents).collect()).0;
        rows.sort_by_key(|(table, _)| ranks.iter().position(|&at| std::ptr::eq(tables[at], *table)));
        let links = references(&rows, &rows);
        let nullable = |(child, _, columns): &(usize, usize, Vec<usize>)| {
            columns.iter().copied().find(|&at| rows[*child].0.columns[at].nullable)
        };
        let ordered = |all: bool| {
            sorted(&needs(
                rows.len(),
                links.iter().filter(|link| all || nullable(link).is_none()).map(|it| (it.0, it.1)),
            ))
        };
        let order = Some(ordered(true)).filter(|(_, is_sound)| *is_sound).unwrap_or_else(|| ordered(false)).0;
        let mut places = vec![0; rows.len()];
        order.iter().enumerate().for_each(|(place, &index)| places[index] = place);
        let mut bare: HashMap<usize, Row> = HashMap::new();
        for link in links.iter().filter(|(child, parent, _)| places[*parent] > places[*child]) {
            if let Some(at) = nullable(link) {
                let row = bare.get(&link.0).unwrap_or(rows[link.0].1).with(&[(at, Packed::NULL)]);
                bare.insert(link.0, row);
            }
        }
        let inserted: Vec<_> =
            order.iter().map(|index| (rows[*index].0, bare.get(index).unwrap_or(rows[*index].1))).collect();
        let (mut count, mut bytes) = (0, 0);
        let fits = |a: &(&Table, &Row), b: &(&Table, &Row)| {
            (count, bytes) = (count + 1, bytes + a.1.bytes());
            let fits = std::ptr::eq(a.0, b.0) && count < INSERT_ROWS && bytes < INSERT_BYTES;
            (count, bytes) = if fits { (count, bytes) } else { (0, 0) };
            fits
        };
        inserted.chunk_by(fits).for_each(|batch| self.insert_batch(batch));
        for table in tables {
            let own = order.iter().filter(|index| std::ptr::eq(rows[**index].0, table));
            self.update(table, &own.filter_map(|index| Some((bare.get(index)?, rows[*index].1))).collect::<Vec<_>>());
        }
    }

    fn insert_batch(&mut self, batch: &[(&Table, &Row)]) {
        let (table, dialect) = (batch[0].0, self.dialect);
        let names: Vec<_> =
            table.columns.iter().filter(|it| it.generated.is_none()).map(|it| dialect.quote(&it.name)).collect();
        let tuple = |(_, row): &(&Table, &Row)| {
            let cells = table.columns.iter().zip(row.cells()).filter(|(column, _)| column.generated.is_none());
            format!(
                "({})",
                cells.map(|(column, cell)| dialect.literal(Some(column), &cell.value())).collect::<Vec<_>>().join(", ")
            )
        };
        let values = format!("VALUES\n  {}", batch.iter().map(tuple).collect::<Vec<_>>().join(",\n  "));
        let statements =
            dialect.reinsert(&table.object, &format!("INSERT INTO {} ({})", table.quoted, names.join(", ")), &values);
        self.add(table, statements, &batch.iter().map(|(_, row)| (None, Some(*row))).collect::<Vec<_>>());
    }
}
