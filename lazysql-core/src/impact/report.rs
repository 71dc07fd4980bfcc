//! What a reviewer is told of a write. The serde form is what `proposal show --json` prints, and what a claim stores.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::db::Known;
use crate::catalog::Name;

/// What a write will do. Whatever isn't known is `None`, never zero.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Impact {
    /// The rows that it inserts, changes or deletes, with cascades. Unknown if any statement's are, as for DDL.
    pub rows: Option<u64>,
    /// The tables that it is known to write, with cascades. Triggers and functions may write others.
    pub tables: Vec<Name>,
    /// The tables that it touches and that a statement must name with their schema.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub qualified: Vec<Name>,
    /// Whether a failure anywhere leaves nothing changed.
    pub atomic: bool,
    /// Whether every statement is held to its preview.
    pub guarded: bool,
    /// Whether it can be undone. If it turns out that it can't, it is rolled back.
    pub undoable: bool,
    /// Why it can't be undone, or what an undo would leave in place.
    pub undo_note: Option<String>,
    /// One for each statement, in order.
    pub statements: Vec<StatementImpact>,
}

/// What one statement will do.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct StatementImpact {
    /// What it does.
    pub change: Change,
    /// The table that it names as its target.
    pub table: Option<Name>,
    /// The rows that it inserts, changes or deletes there. An upsert may leave some of them alone.
    pub rows: Option<u64>,
    /// How many rows that table holds.
    pub table_size: Option<Size>,
    /// Why its rows aren't known.
    pub unknown: Option<String>,
    /// What it is held to.
    pub guard: Guard,
    /// Whether it is unguarded, and a [ceiling](crate::review::Review::set_ceiling) would hold for it.
    pub takes_ceiling: bool,
    /// A few of its rows.
    pub samples: Vec<Sample>,
    /// What foreign keys do about it, nearest first.
    pub cascades: Vec<Cascade>,
    /// The triggers that it sets off, each as `name on table`. What they do isn't previewed.
    pub triggers: Vec<String>,
    /// What DDL puts at stake.
    pub stakes: Vec<Stake>,
    /// The lock that DDL takes, and whom that holds up.
    pub lock: Option<String>,
    /// Anything else to know, in sentences.
    pub notes: Vec<String>,
}

/// The kinds of statement.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// A read, a setting, `BEGIN` or `COMMIT`.
    Nothing,
    /// It adds rows.
    Insert,
    /// It adds rows, or changes or replaces those that are there.
    Upsert,
    /// It changes rows.
    Update,
    /// It removes rows.
    Delete,
    /// `MERGE`.
    Merge,
    /// DDL, and `TRUNCATE`.
    Schema,
    /// Anything else, such as a call of a procedure.
    #[default]
    Other,
}

/// What a statement is held to while it runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Guard {
    /// It writes nothing.
    NotNeeded,
    /// The very rows that were previewed.
    Keys,
    /// The number of rows that were previewed.
    Count,
    /// Nothing.
    #[default]
    Unguarded,
}

/// The rows of a table.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Size {
    /// They were counted.
    Exactly(u64),
    /// The engine's own estimate.
    About(u64),
    /// Counting stopped here.
    MoreThan(u64),
}

/// One row. Its values are in the form that results have, with long ones cut.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Sample {
    /// Its key, such as `id = 7`. Empty for a new row, and where the table has none.
    pub key: String,
    /// Each column that changes; all of them for a row that comes or goes.
    pub cells: Vec<Cell>,
}

/// One column of a [`Sample`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cell {
    /// Its name.
    pub column: String,
    /// What it holds now, unless the row is new.
    pub before: Option<Shown>,
    /// What it will hold, unless the row goes.
    pub after: Option<Shown>,
}

/// The content of a [`Cell`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Shown {
    /// A value.
    Value(Json),
    /// SQL whose value is only known when it runs, such as `now()`.
    Expression(String),
}

/// The rows of one table that refer to rows which a statement deletes or re-keys.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cascade {
    /// How many foreign keys lie between them and the statement's own rows, from 1.
    pub level: usize,
    /// Their table.
    pub table: Name,
    /// The table that they refer to.
    pub parent: Name,
    /// What becomes of them.
    pub fate: Fate,
    /// How many there are.
    pub rows: u64,
}

/// What a foreign key does to the rows that have it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    /// They are deleted too.
    Deleted,
    /// They follow the new key.
    Updated,
    /// Their reference becomes NULL.
    SetNull,
    /// Their reference gets its default.
    SetDefault,
    /// They make the statement fail.
    Blocks,
}

/// An object that DDL names.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Stake {
    /// Its name.
    pub object: Name,
    /// The rows that it holds.
    pub size: Option<Size>,
    /// Whether those rows are destroyed.
    pub loses_rows: bool,
    /// What depends on it, such as `view order_summary`.
    pub dependents: Vec<String>,
}

impl StatementImpact {
    /// Its own rows and those that its cascades write.
    pub fn total_rows(&self) -> Option<u64> {
        Some(self.rows? + self.written_cascades().map(|cascade| cascade.rows).sum::<u64>())
    }

    /// Whether rows that refer to its own will make it fail.
    pub fn is_blocked(&self) -> bool {
        self.cascades.iter().any(|cascade| cascade.fate == Fate::Blocks)
    }

    fn written_cascades(&self) -> impl Iterator<Item = &Cascade> {
        self.cascades.iter().filter(|cascade| cascade.fate != Fate::Blocks)
    }

    pub(crate) fn unknown(change: Change, why: impl Into<String>) -> Self {
        Self { change, unknown: Some(why.into()), ..Self::default() }
    }
}

impl Impact {
    /// Sums up the statements. `obstacle` is why the write can't be undone.
    pub(crate) fn of(statements: Vec<StatementImpact>, atomic: bool, obstacle: Option<String>, known: &Known) -> Self {
        let mut tables = Vec::new();
        for statement in &statements {
            tables.extend(statement.table.clone());
            tables.extend(statement.written_cascades().map(|cascade| cascade.table.clone()));
            tables.extend(statement.stakes.iter().map(|stake| stake.object.clone()));
        }
        tables.sort();
        tables.dedup();
        let qualified = known.tables.values().flatten().filter(|table| table.object.needs_schema);
        let qualified = Vec::from_iter(qualified.map(|table| table.name.clone()).collect::<BTreeSet<_>>());
        let has_triggers = statements.iter().any(|statement| !statement.triggers.is_empty());
        Self {
            rows: statements.iter().map(StatementImpact::total_rows).sum(),
            tables,
            qualified,
            atomic,
            guarded: statements.iter().all(|statement| statement.guard != Guard::Unguarded),
            undoable: obstacle.is_none(),
            undo_note: obstacle
                .or_else(|| has_triggers.then(|| "the side effects of triggers are not reversed".into())),
            statements,
        }
    }

    /// A table's name for a reviewer: with its schema, wherever the name alone could mean another.
    pub fn title(&self, table: &Name) -> String {
        match table.schema.as_ref().filter(|_| self.qualified.contains(table)) {
            Some(schema) => format!("{schema}.{}", table.name),
            None => table.name.clone(),
        }
    }

    /// Whether a [ceiling](crate::review::Review::set_ceiling) would hold for any statement.
    pub fn takes_ceiling(&self) -> bool {
        self.statements.iter().any(|statement| statement.takes_ceiling)
    }
}
