//! The rows that an INSERT brings, and those that it collides with.

use std::sync::Arc;

use super::db::{Db, Room};
use super::image::Row;
use super::plan::resolve;
use super::shape::{Conflict, Expression, Insert, Rows};
use super::sql::any_of;
use super::survey::{Group, Survey};
use super::table::Table;
use super::triggers::is_set_by_trigger;
use super::{RowSql, doubt};
use crate::catalog::{Column, Event, Index, IndexPart};
use crate::error::Result;

/// An INSERT, with its names resolved.
#[derive(Debug)]
pub(crate) struct Incoming {
    pub table: Arc<Table>,
    pub insert: Insert,
    /// The column of each value.
    pub columns: Vec<Column>,
    /// The columns that an upsert sets.
    pub assignments: Vec<(usize, Expression)>,
}

/// What its source gave.
pub(crate) struct Batch {
    pub count: u64,
    /// The rows of a query, or the first of them.
    pub rows: Vec<Row>,
}

/// Conditions for the rows that have the incoming rows' keys.
#[derive(Default)]
pub(crate) struct Matcher {
    pub conditions: Vec<String>,
    /// For each row of an upsert, a condition for each key that it gives.
    pub rows: Vec<Vec<String>>,
    /// Whether some key tells every incoming row.
    pub is_complete: bool,
}

impl Incoming {
    pub async fn new(db: &mut Db<'_>, insert: Insert) -> Result<Self> {
        let table = db.table(&insert.target.name).await?;
        let all = &table.object.columns;
        let find = |name: &String| {
            let found = table.object.column(name).or_else(|| all.iter().find(|it| it.name.eq_ignore_ascii_case(name)));
            found.cloned().ok_or_else(|| doubt(format!("{} has no column {name}", table.name.name)))
        };
        let columns = match &insert.columns {
            Some(names) => names.iter().map(find).collect::<Result<_>>()?,
            None => all.iter().filter(|column| db.dialect.takes_value(column)).cloned().collect(),
        };
        let assignments = match &insert.conflict {
            Conflict::Update { assignments, .. } => resolve(&table, assignments)?,
            _ => Vec::new(),
        };
        Ok(Self { table, insert, columns, assignments })
    }

    /// Whether it can change or remove rows that are there.
    pub fn overwrites(&self) -> bool {
        matches!(self.insert.conflict, Conflict::Replace | Conflict::Update { .. })
    }

    /// The column that the server numbers.
    pub fn numbered(&self) -> Option<usize> {
        self.table.columns.iter().position(|column| column.identity.is_some())
    }

    /// Whether a trigger may number its rows instead.
    pub fn is_renumbered(&self, dialect: &dyn RowSql) -> bool {
        self.numbered()
            .is_some_and(|at| is_set_by_trigger(dialect, &self.table.object, Event::Insert, &self.table.columns[at]))
    }

    /// Whether a row leaves its primary key NULL, as SQLite allows.
    pub async fn leaves_key_null(&self, db: &mut Db<'_>, batch: &Batch) -> Result<bool> {
        let rows = if matches!(self.insert.rows, Rows::Query(..)) { batch.rows.len() } else { batch.count as usize };
        let mut params = Vec::new();
        for column in self.table.columns[..self.table.key_len].iter().filter(|column| column.nullable) {
            for row in 0..rows {
                match self.value(db, batch, row, column) {
                    Ok(None) => return Ok(true),
                    Ok(Some(sql)) if sql.contains('\0') => params.push(format!("({sql}) IS NULL")),
                    _ => {}
                }
            }
        }
        any_holds(db, &params).await
    }

    /// Whether the guard could notice a row that it overwrites unforeseen.
    pub fn is_watchable(&self, dialect: &dyn RowSql) -> bool {
        let (table, habits) = (&self.table, dialect.habits());
        if habits.was_there.is_some() {
            // A partitioned table's rows are asked afterwards, when a new child's lock would look the same.
            let may_lock = table.object.referenced_by.iter().any(|key| table.has_triggers() || key.table == table.name);
            return table.object.partitions == 0 || !may_lock;
        }
        // The table's rows are counted, so its triggers mustn't add or remove any.
        let name = table.name.name.to_lowercase();
        let recounts = |action: &str| {
            let text = action.to_lowercase().replace(['"', '`', '[', ']'], " ");
            let words: Vec<_> = text.split(|c: char| c.is_whitespace() || "(;".contains(c)).collect();
            let text = words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ") + " ";
            ["into", "delete from"].iter().any(|verb| text.contains(&format!("{verb} {name} ")))
        };
        !habits.returning || !table.object.triggers.iter().any(|trigger| recounts(&trigger.action))
    }

    /// Whether each row either gives the numbered column a known value or leaves it to the server.
    pub fn leaves_numbering(&self) -> bool {
        let given = self.columns.iter().position(|column| column.identity.is_some());
        let is_told =
            |value: &Expression| value.is_known && !value.has_query || value.source.eq_ignore_ascii_case("default");
        given.is_some_and(|at| match &self.insert.rows {
            Rows::Values(tuples) => tuples.iter().all(|tuple| tuple.get(at).is_some_and(is_told)),
            Rows::Query(_, is_stable) => *is_stable,
        })
    }

    pub async fn batch(&self, db: &mut Db<'_>) -> Result<Batch> {
        let (with, query) = match &self.insert.rows {
            Rows::Values(tuples) => return Ok(Batch { count: tuples.len() as u64, rows: Vec::new() }),
            Rows::Query(query, _) => (&self.insert.with, query),
        };
        let typed = self.typed(db.dialect);
        let query = typed.as_ref().unwrap_or(query);
        let share = if db.is_writing { db.dialect.habits().share_clause } else { "" };
        let whole = if with.is_empty() || query.get(..6).is_some_and(|start| start.eq_ignore_ascii_case("select")) {
            format!("{with}{query}{share}")
        } else {
            format!("{with}SELECT * FROM ({query}) incoming{share}")
        };
        let found = db.read(&whole, Room::FULL).await?;
        if !found.overflowed {
            return Ok(Batch { count: found.rows.len() as u64, rows: found.rows });
        }
        // A query's own names for its columns may be missing or alike, which some engines refuse in a subquery.
        let names: Vec<_> = (1..=found.names.len()).map(|number| format!("c{number}")).collect();
        let lead = if with.is_empty() { "WITH".to_owned() } else { format!("{with},") };
        let counted =
            format!("{lead} lazysql_rows ({}) AS ({query}) SELECT COUNT(*) FROM lazysql_rows", names.join(", "));
        Ok(Batch { count: db.number(&counted).await?, rows: found.rows })
    }

    /// Its query, with the types that the INSERT gives to bare parameters.
    fn typed(&self, dialect: &dyn RowSql) -> Option<String> {
        let (list, rest) = self.insert.selected.as_ref().filter(|_| dialect.habits().infers_types)?;
        let item = |(at, (sql, is_bare)): (usize, &(String, bool))| match self.columns.get(at) {
            Some(column) if *is_bare => dialect.stored(column, sql),
            _ => sql.clone(),
        };
        Some(format!("SELECT {} {rest}", list.iter().enumerate().map(item).collect::<Vec<_>>().join(", ")))
    }

    /// The unique keys that a conflict can be in; `None` for one that a query can't ask about.
    fn keys(&self) -> Vec<Option<Vec<(&Column, &IndexPart)>>> {
        let indexes = self.table.object.indexes.iter().filter(|index| index.unique);
        fn plain<'t>(table: &'t Table, index: &'t Index) -> Option<Vec<(&'t Column, &'t IndexPart)>> {
            let whole = |part: &'t IndexPart| {
                let name = part.column.as_deref().filter(|_| part.prefix.is_none())?;
                Some((&table.columns[table.position(name)?], part))
            };
            index.parts.iter().map(whole).collect()
        }
        let table = &*self.table;
        let keys: Vec<_> = match &self.insert.conflict {
            Conflict::Update { columns: Some(names), .. } => {
                let is_named = |part: &IndexPart| {
                    part.column.as_ref().is_some_and(|own| names.iter().any(|name| name.eq_ignore_ascii_case(own)))
                };
                let named =
                    indexes.filter(|index| index.parts.len() == names.len() && index.parts.iter().all(is_named));
                named.map(|index| plain(table, index)).collect()
            }
            Conflict::Update { constraint: Some(name), .. } => {
                indexes.filter(|index| index.name == *name).map(|index| plain(table, index)).collect()
            }
            _ => return indexes.map(|index| plain(table, index).filter(|_| index.predicate.is_none())).collect(),
        };
        if keys.is_empty() { vec![None] } else { keys }
    }

    /// SQL for what an incoming row gives a column. `Ok(None)` is NULL, or a value that no row has yet.
    fn value(&self, db: &Db<'_>, batch: &Batch, row: usize, column: &Column) -> Result<Option<String>, ()> {
        let given = self.columns.iter().position(|it| it.name == column.name);
        let told = |sql: String| Ok((!is_null(&sql)).then_some(sql));
        match (&self.insert.rows, given) {
            _ if column.generated.is_some() => return Err(()),
            (Rows::Query(_, false), Some(_)) => return Err(()),
            (Rows::Query(..), Some(at)) => return told(db.dialect.literal(None, &batch.rows[row].cell(at).value())),
            (Rows::Values(tuples), Some(at)) => match tuples[row].get(at) {
                Some(value) if value.is_known && !value.has_query => return told(value.sql.clone()),
                Some(value) if !value.source.eq_ignore_ascii_case("default") => return Err(()),
                _ => {}
            },
            _ => {}
        }
        match &column.default {
            _ if column.identity.is_some() => Ok(None),
            Some(default) if default.contains('(') || default.to_lowercase().contains("current_") => Err(()),
            Some(default) => told(default.clone()),
            None => Ok(None),
        }
    }

    /// With `must_be_whole` it fails unless every possible conflict is matched.
    pub fn matcher(&self, db: &Db<'_>, batch: &Batch, must_be_whole: bool) -> Result<Matcher> {
        let (mut matcher, dialect) = (Matcher::default(), db.dialect);
        let unknown = || doubt("the keys that it may collide with can't be told in advance");
        if matches!(self.insert.rows, Rows::Query(..)) && (batch.rows.len() as u64) < batch.count {
            return Err(super::db::too_large());
        }
        if self.overwrites() && !dialect.habits().returning {
            matcher.rows = vec![Vec::new(); batch.count as usize];
        }
        let is_set = |column: &Column| is_set_by_trigger(dialect, &self.table.object, Event::Insert, column);
        let stored = |row: usize, column: &Column| -> Result<Option<String>, ()> {
            self.value(db, batch, row, column)?.map(|sql| dialect.as_key(column, &sql).ok_or(())).transpose()
        };
        for key in self.keys() {
            let key = key.filter(|key| !key.iter().any(|(column, _)| is_set(column)));
            let tuple = |row| key.iter().flatten().map(|(column, _)| stored(row, column)).collect();
            let tuples: Result<Vec<Option<Vec<String>>>, ()> = (0..batch.count as usize).map(tuple).collect();
            let (Some(key), Ok(tuples)) = (&key, tuples) else {
                if must_be_whole {
                    return Err(unknown());
                }
                continue;
            };
            let name = |(column, part): &(&Column, &IndexPart)| match &part.collation {
                Some(collation) => format!("{} COLLATE {}", dialect.quote(&column.name), dialect.quote(collation)),
                None => dialect.quote(&column.name).to_string(),
            };
            let names: Vec<_> = key.iter().map(name).collect();
            for (row, tuple) in matcher.rows.iter_mut().zip(&tuples) {
                row.extend(any_of(&names, tuple.iter().cloned().collect(), false));
            }
            let tuples: Vec<_> = tuples.into_iter().flatten().collect();
            matcher.is_complete |= tuples.len() as u64 == batch.count;
            matcher.conditions.extend(any_of(&names, tuples, false));
        }
        Ok(matcher)
    }

    /// Surveys the rows that it overwrites.
    pub async fn survey(&self, db: &mut Db<'_>, matcher: &Matcher, survey: &mut Survey<'_>) -> Result<()> {
        let (table, is_replace) = (&self.table, matches!(self.insert.conflict, Conflict::Replace));
        let rows = db.images(table, &matcher.conditions, true).await?;
        let columns = (!is_replace).then(|| self.assignments.iter().map(|(at, _)| *at).collect());
        let is_key = |at: usize| at < table.key_len || table.referrers(&[at]).next().is_some();
        if !rows.is_empty() && self.assignments.iter().any(|(at, value)| is_key(*at) && !self.keeps(*at, value)) {
            return Err(doubt("it may change the keys of rows that are there"));
        }
        survey.add(Group { table: table.clone(), rows, columns, cascade: None })?;
        survey.follow(db, &|_, _| false).await?;
        // A row that takes the place of its twin may satisfy the keys that referred to that.
        survey.blockers.clear();
        Ok(())
    }

    /// Whether an assignment leaves a key's column as it is: `id = id`, or `id = excluded.id` where that is the key.
    fn keeps(&self, at: usize, value: &Expression) -> bool {
        let name = self.table.columns[at].name.to_lowercase();
        let text = value.source.to_lowercase().replace(['"', '`', ' '], "");
        let is_compared = self.keys().iter().all(|key| key.iter().flatten().any(|it| it.0.name.to_lowercase() == name));
        let is_incoming = text == format!("values({name})") || text.split_once('.').is_some_and(|(_, it)| it == name);
        text == name || text == format!("last_insert_id({name})") || is_incoming && is_compared
    }
}

pub(super) async fn any_holds(db: &mut Db<'_>, conditions: &[String]) -> Result<bool> {
    for some in conditions.chunks(50) {
        if db.number(&format!("SELECT CASE WHEN {} THEN 1 ELSE 0 END", some.join(" OR "))).await? == 1 {
            return Ok(true);
        }
    }
    Ok(false)
}

fn is_null(sql: &str) -> bool {
    sql.trim_matches(['(', ')']).eq_ignore_ascii_case("null")
}
