//! What a preview hands to the guard.

use std::collections::HashMap;
use std::sync::Arc;

use super::count::Counts;
use super::db::{Db, Known, Room, too_large};
use super::image::Row;
use super::incoming::Incoming;
use super::shape::{Assignment, Edit, Expression, Selection, words};
use super::survey::{Group, Keys, Survey};
use super::table::Table;
use super::triggers::is_set_by_trigger;
use super::{Impact, MAX_BYTES, MAX_ROWS, doubt};
use crate::catalog::{Event, Identity};
use crate::classify::lex::Lexed;
use crate::error::Result;
use crate::undo::Reversal;

/// The evidence, and how the write is held to it.
#[derive(Debug)]
pub(crate) struct Preview {
    pub impact: Impact,
    pub known: Known,
    /// One for each statement, as far as the preview got.
    pub plans: Vec<Plan>,
    /// For an undo: what it reverses.
    pub reversal: Option<Reversal>,
    /// Why the review can't be approved as it is.
    pub refusal: Option<crate::Error>,
}

#[derive(Debug, Default)]
pub(crate) struct Plan {
    /// The most rows that the server may report.
    pub most: Option<u64>,
    /// The rows that it may touch, if it is held to keys.
    pub keys: Option<Keys>,
    pub work: Work,
}

/// What the guard does around a statement.
#[derive(Debug, Default)]
pub(crate) enum Work {
    #[default]
    Nothing,
    /// It counts first.
    Count(Box<Chosen>, Counts),
    /// It reads the rows before and after.
    Edit(Box<Chosen>),
    Insert(Box<Incoming>),
}

/// An UPDATE or DELETE, with its names resolved.
#[derive(Debug)]
pub(crate) struct Chosen {
    pub table: Arc<Table>,
    pub selection: Selection,
    /// `None` for DELETE.
    pub assignments: Option<Vec<(usize, Expression)>>,
    /// Whether a limit may cut between rows that its order doesn't tell apart.
    pub is_ambiguous: bool,
}

/// For each row's key, the row with the new values of its keys, where those change.
pub(super) type Moves = HashMap<String, Row>;

/// Finds the assigned columns in a table's images.
pub(super) fn resolve(table: &Table, assignments: &[Assignment]) -> Result<Vec<(usize, Expression)>> {
    let find = |it: &Assignment| match table.position(&it.column) {
        Some(at) => Ok((at, it.value.clone())),
        None => Err(doubt(format!("{} has no column {} that can be set", table.name.name, it.column))),
    };
    assignments.iter().map(find).collect()
}

impl Chosen {
    pub async fn new(db: &mut Db<'_>, edit: &Edit) -> Result<Self> {
        let mut failure = None;
        for (target, selection) in &edit.targets {
            let table = db.table(&target.name).await?;
            let assignments = match edit.assignments.as_ref().map(|it| resolve(&table, it)).transpose() {
                Ok(assignments) => assignments,
                Err(error) => {
                    failure = failure.or(Some(error));
                    continue;
                }
            };
            if selection.is_joined && (table.key_len == 0 || table.columns[0].nullable) {
                return Err(doubt(format!("it joins {}, which has no key", table.name.name)));
            }
            let is_ordered = |at: usize| edit.ordered_by.contains(&table.columns[at].name.to_lowercase());
            let is_ambiguous = selection.is_limited() && !(table.key_len > 0 && (0..table.key_len).all(is_ordered));
            return Ok(Self { table, selection: selection.clone(), assignments, is_ambiguous });
        }
        Err(failure.unwrap_or_else(super::shape::not_understood))
    }

    pub fn columns(&self) -> Option<Vec<usize>> {
        Some(self.assignments.as_ref()?.iter().map(|(at, _)| *at).collect())
    }

    /// A query of its rows, without the `WITH`.
    pub fn query(&self, db: &Db<'_>, list: &str, locks: (&str, &str)) -> String {
        // An outer join gives rows in which the target has none.
        let key = || format!("{} IS NOT NULL", self.table.column(db.dialect, &self.selection.alias, 0));
        self.selection.query(list, self.selection.is_joined.then(key).as_deref(), locks)
    }

    pub async fn survey(&self, db: &mut Db<'_>, survey: &mut Survey<'_>) -> Result<Moves> {
        let Self { table, selection, .. } = self;
        let list = table.images(db.dialect, &selection.alias, table.columns.len());
        // A join may repeat each row.
        let room = if selection.is_joined { Room { rows: 10 * MAX_ROWS, bytes: 2 * MAX_BYTES } } else { survey.room };
        let found = db.read(&format!("{}{}", selection.with, self.query(db, &list, db.locks())), room).await?;
        if found.overflowed {
            return Err(too_large());
        }
        survey.add(Group { table: table.clone(), rows: found.rows, columns: self.columns(), cascade: None })?;
        let moves = self.moves(db, &survey.groups[0].rows).await?;
        let differs = |row: &Row, columns: &[usize]| {
            let texts = |row: &Row| row.texts(columns.iter().copied()).map(|texts| texts.join("\0"));
            moves.get(table.key(row)).is_some_and(|new| texts(new) != texts(row))
        };
        survey.follow(db, &differs).await?;
        Ok(moves)
    }

    /// The rows that only its limit keeps it from, if they are few enough to watch.
    pub async fn bystanders(&self, db: &mut Db<'_>) -> Result<Option<Vec<Row>>> {
        let selection = Selection { top: String::new(), limit: String::new(), ..self.selection.clone() };
        let query = selection.query(
            &self.table.images(db.dialect, &selection.alias, self.table.columns.len()),
            None,
            db.locks(),
        );
        let limited = db.dialect.first_rows(
            &format!("1 AS one FROM ({}) part", selection.query("1 AS one", None, ("", ""))),
            MAX_ROWS as u64 + 1,
        );
        if db.number(&format!("{}SELECT COUNT(*) FROM ({limited}) counted", selection.with)).await? > MAX_ROWS as u64 {
            return Ok(None);
        }
        let found = db.read(&format!("{}{query}", selection.with), Room::FULL).await?;
        Ok((!found.overflowed).then_some(found.rows))
    }

    async fn moves(&self, db: &mut Db<'_>, rows: &[Row]) -> Result<Moves> {
        let (Self { table, selection, .. }, dialect) = (self, db.dialect);
        let Some(assignments) = self.assignments.as_ref().filter(|_| !rows.is_empty()) else { return Ok(Moves::new()) };
        let is_key = |at: usize| at < table.key_len || table.referrers(&[at]).next().is_some();
        let keys: Vec<_> = assignments.iter().filter(|(at, _)| is_key(*at)).collect();
        let untold = || doubt("it changes a key to a value that can't be told in advance");
        let is_computed = (0..table.columns.len()).any(|at| is_key(at) && self.recomputes(db, at));
        if is_computed || keys.iter().any(|(_, value)| !value.is_known) || !keys.is_empty() && table.key_len == 0 {
            return Err(untold());
        }
        if keys.is_empty() {
            return Ok(Moves::new());
        }
        let mut list = table.images(dialect, &selection.alias, table.key_len);
        for (at, value) in &keys {
            list +=
                &format!(", {}", dialect.image(&table.columns[*at], &dialect.stored(&table.columns[*at], &value.sql)));
        }
        let query = |rows: String| format!("{}SELECT {}", selection.with, selection.with_others(&list, Some(&rows)));
        let queries: Vec<_> =
            table.matching(dialect, &selection.alias, &table.key_positions(), rows).into_iter().map(query).collect();
        let new = db.rows(&queries).await?;
        let new: HashMap<_, _> = new.iter().map(|row| (row.start(table.key_len), row)).collect();
        let moved = |row: &Row| {
            let values = new.get(table.key(row))?.cells().skip(table.key_len);
            let cells: Vec<_> = keys.iter().map(|(at, _)| *at).zip(values).collect();
            let differs = cells.iter().any(|(at, cell)| cell.text() != row.cell(*at).text());
            differs.then(|| (table.key(row).to_owned(), row.with(&cells)))
        };
        let moves: Moves = rows.iter().filter_map(moved).collect();
        let is_untold = |at: usize| {
            let column = &table.columns[at];
            is_set_by_trigger(dialect, &table.object, Event::Update, column) || dialect.as_key(column, "NULL").is_none()
        };
        if !moves.is_empty() && keys.iter().any(|(at, _)| is_untold(*at)) {
            return Err(untold());
        }
        Ok(moves)
    }

    /// Whether a generated column depends on one that is assigned.
    fn recomputes(&self, db: &Db<'_>, at: usize) -> bool {
        let (Some(generated), Some(grammar)) = (&self.table.columns[at].generated, db.dialect.grammar()) else {
            return false;
        };
        let used = words(&[Lexed::new(grammar.lexicon(), &generated.expression).tokens()]);
        self.columns().into_iter().flatten().any(|at| used.contains(&self.table.columns[at].name.to_lowercase()))
    }

    /// Whether it sets a column that no UPDATE can set back.
    pub fn renumbers(&self) -> bool {
        self.columns().into_iter().flatten().any(|at| self.table.columns[at].identity == Some(Identity::Always))
    }
}

impl Preview {
    /// The evidence where no row is looked at.
    pub fn new(impact: Impact) -> Self {
        Self { impact, known: Known::default(), plans: Vec::new(), reversal: None, refusal: None }
    }
}
