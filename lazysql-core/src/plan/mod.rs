//! How an engine would run a statement, as one tree for every engine.
//!
//! A dialect's [`Planner`] says what to ask and reads the answer. The gate judges and runs that question like any read.

pub(crate) mod scans;
mod text;

use serde::{Deserialize, Serialize};

use crate::catalog::Name;
use crate::classify::lex::Tokens;
use crate::error::Result;
use crate::response::ResultSet;

/// The plan of one statement.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Plan {
    /// The full scans of large tables, a sentence each.
    pub warnings: Vec<String>,
    /// The outermost steps.
    pub steps: Vec<Step>,
}

/// One step of a plan. Every number is the engine's estimate.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Step {
    /// What it does, in the engine's words.
    pub operation: String,
    /// The table that it reads or changes, where that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub table: Option<Name>,
    /// What the statement calls that table.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alias: Option<String>,
    /// The index that it uses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub index: Option<String>,
    /// Its conditions, keys and other remarks.
    pub details: Vec<String>,
    /// The rows that it gives; on MySQL, those that it examines.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<u64>,
    /// Its cost with its children's, in the engine's own units.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
    /// Whether it goes through a whole table or index.
    pub full_scan: bool,
    /// The rows of that table, if it is large enough for a warning.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub large_table_rows: Option<u64>,
    /// Whether it sorts, and so needs all its input before it gives a row.
    pub sorts: bool,
    /// The steps that feed it.
    pub children: Vec<Step>,
}

/// One engine's way to explain a statement without running it.
pub trait Planner: Send + Sync {
    /// What to put before a statement to get its plan. Empty where the driver asks in a way of its own.
    fn prefix(&self) -> &'static str;

    /// What to explain for `statement`, which is a query or a change of rows.
    fn subject<'a>(&self, _statement: Tokens<'a>) -> Subject<'a> {
        Subject::Itself
    }

    /// Reads the engine's answer.
    fn read(&self, answer: &ResultSet) -> Result<Vec<Step>>;
}

/// What is explained in a statement's place.
#[derive(Debug)]
pub enum Subject<'a> {
    /// The statement itself.
    Itself,
    /// The query that finds the rows of a write, where the engine can't explain a write in a reading session.
    Query(Vec<Piece<'a>>),
    /// Nothing, since such a write reads no table.
    Nothing,
}

/// A piece of a composed query. The author's pieces keep their parameters.
#[derive(Debug)]
pub enum Piece<'a> {
    /// The dialect's own words.
    Words(&'static str),
    /// A part of the statement.
    Author(Tokens<'a>),
}

impl Plan {
    /// Every step, each before its children.
    pub fn all_steps(&self) -> impl Iterator<Item = &Step> {
        let mut due: Vec<_> = self.steps.iter().rev().collect();
        std::iter::from_fn(move || due.pop().inspect(|step| due.extend(step.children.iter().rev())))
    }
}
