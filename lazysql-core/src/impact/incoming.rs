//! The rows that an INSERT brings, and those that it collides with.

use std::collections::HashSet;
use std::sync::Arc;

use super::db::{Db, Room};
use super::doubt;
use super::image::Row;
use super::plan::resolve;
use super::shape::{Conflict, Expression, Insert, Rows};
use super::sql::any_of;
use super::survey::{Group, Survey};
use super::table::Table;
use crate::catalog::{Column, Index};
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
    /// How many incoming rows repeat an earlier one's key.
    pub repeats: u64,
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

    /// The unique keys that a conflict can be in; `None` for one that a query can't ask about.
    fn keys(&self) -> Vec<Option<Vec<&str>>> {
        let indexes = self.table.object.indexes.iter().filter(|index| index.unique);
        fn plain(index: &Index) -> Option<Vec<&str>> {
            index.parts.iter().map(|part| part.column.as_deref().filter(|_| part.prefix.is_none())).collect()
        }
        match &self.insert.conflict {
            Conflict::Update { columns: Some(names), .. } => vec![Some(names.iter().map(String::as_str).collect())],
            Conflict::Update { constraint: Some(name), .. } => {
                vec![indexes.clone().find(|index| index.name == *name).and_then(plain)]
            }
            _ => indexes.map(|index| plain(index).filter(|_| index.predicate.is_none())).collect(),
        }
    }

    /// SQL for what an incoming row gives a column. `Ok(None)` is a value that no row has yet.
    fn value(&self, db: &Db<'_>, batch: &Batch, row: usize, name: &str) -> Result<Option<String>, ()> {
        let given = self.columns.iter().position(|column| column.name.eq_ignore_ascii_case(name));
        let column = self.table.position(name).map(|at| &self.table.columns[at]).ok_or(())?;
        match (&self.insert.rows, given) {
            _ if column.generated.is_some() => return Err(()),
            (Rows::Query(_, false), Some(_)) => return Err(()),
            (Rows::Query(..), Some(at)) => {
                return Ok(Some(db.dialect.literal(None, &batch.rows[row].cell(at).value())));
            }
            (Rows::Values(tuples), Some(at)) => match tuples[row].get(at) {
                Some(value) if value.is_known && !value.has_query => return Ok(Some(format!("({})", value.sql))),
                Some(value) if !value.source.eq_ignore_ascii_case("default") => return Err(()),
                _ => {}
            },
            _ => {}
        }
        match &column.default {
            _ if column.identity.is_some() => Ok(None),
            Some(default) if default.contains('(') || default.to_lowercase().contains("current_") => Err(()),
            default => Ok(default.as_ref().map(|default| format!("({default})"))),
        }
    }

    /// With `must_be_whole` it fails unless every possible conflict is matched.
    pub fn matcher(&self, db: &Db<'_>, batch: &Batch, must_be_whole: bool) -> Result<Matcher> {
        let mut matcher = Matcher::default();
        let unknown = || doubt("the keys that it may collide with can't be told in advance");
        if matches!(self.insert.rows, Rows::Query(..)) && (batch.rows.len() as u64) < batch.count {
            return Err(super::db::too_large());
        }
        for key in self.keys() {
            let tuple = |row| key.iter().flatten().map(|name| self.value(db, batch, row, name)).collect();
            let tuples: Result<Vec<Option<Vec<String>>>, ()> = (0..batch.count as usize).map(tuple).collect();
            let (Some(key), Ok(tuples)) = (&key, tuples) else {
                if must_be_whole {
                    return Err(unknown());
                }
                continue;
            };
            let tuples: Vec<_> = tuples.into_iter().flatten().filter(|it| !it.iter().any(|sql| is_null(sql))).collect();
            matcher.is_complete |= tuples.len() as u64 == batch.count;
            matcher.repeats = matcher.repeats.max((tuples.len() - tuples.iter().collect::<HashSet<_>>().len()) as u64);
            let names: Vec<_> = key.iter().map(|name| db.dialect.quote(name)).collect();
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
        let is_compared = self.keys().iter().all(|key| key.iter().flatten().any(|it| it.to_lowercase() == name));
        let is_incoming = text == format!("values({name})") || text.split_once('.').is_some_and(|(_, it)| it == name);
        text == name || text == format!("last_insert_id({name})") || is_incoming && is_compared
    }
}

fn is_null(sql: &str) -> bool {
    sql.trim_matches(['(', ')']).eq_ignore_ascii_case("null")
}
