//! Indexes and constraints.

use serde::{Deserialize, Serialize};

use super::{Name, is_default};

/// An index, or a key that is enforced like one.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Index {
    /// Its name. Empty for a key that has none.
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    /// What it is ordered by.
    pub parts: Vec<IndexPart>,
    /// Whether it is the primary key.
    #[serde(skip_serializing_if = "is_default")]
    pub primary: bool,
    /// Whether it is unique, as a primary key is too.
    #[serde(skip_serializing_if = "is_default")]
    pub unique: bool,
    /// The condition of a partial index, as SQL.
    #[serde(skip_serializing_if = "is_default")]
    pub predicate: Option<String>,
    /// The columns that it only carries.
    #[serde(skip_serializing_if = "is_default")]
    pub included: Vec<String>,
    /// Its kind, if that isn't a B-tree.
    #[serde(skip_serializing_if = "is_default")]
    pub method: Option<String>,
    /// Whether queries can't use it.
    #[serde(skip_serializing_if = "is_default")]
    pub invalid: bool,
}

/// One column or expression of an index.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct IndexPart {
    /// The column, if it is one.
    #[serde(skip_serializing_if = "is_default")]
    pub column: Option<String>,
    /// Otherwise the expression, as SQL.
    #[serde(skip_serializing_if = "is_default")]
    pub expression: Option<String>,
    /// How much of the column's start is indexed, if not all.
    #[serde(skip_serializing_if = "is_default")]
    pub prefix: Option<u32>,
    /// The collation that SQLite compares it by, unless that is `BINARY`.
    #[serde(skip_serializing_if = "is_default")]
    pub collation: Option<String>,
    /// Whether it is in descending order.
    #[serde(skip_serializing_if = "is_default")]
    pub descending: bool,
}

impl Index {
    /// Its columns, if they tell every row of the table apart, NULLs aside.
    pub fn key(&self) -> Option<Vec<&str>> {
        let is_key = self.unique && !self.invalid && self.predicate.is_none() && !self.parts.is_empty();
        self.parts.iter().map(|part| part.column.as_deref()).collect::<Option<_>>().filter(|_| is_key)
    }
}

/// A foreign key, the same from either end.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ForeignKey {
    /// Its name. Empty if it has none.
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    /// The table that has it.
    pub table: Name,
    /// Its columns there.
    pub columns: Vec<String>,
    /// The table that it refers to.
    pub target: Name,
    /// The matching columns there.
    pub target_columns: Vec<String>,
    /// What deleting a target row does.
    pub on_delete: Action,
    /// What changing a target's key does.
    pub on_update: Action,
    /// Whether it is only checked at COMMIT.
    #[serde(skip_serializing_if = "is_default")]
    pub deferred: bool,
}

/// What a change to a row does to the rows that refer to it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// It fails, if they still do when the key is checked.
    #[default]
    NoAction,
    /// It fails at once.
    Restrict,
    /// They are deleted or changed too.
    Cascade,
    /// Their columns become NULL.
    SetNull,
    /// Their columns get their defaults.
    SetDefault,
    /// Any of these: the login isn't shown which.
    Unknown,
}

/// A check or exclusion constraint.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Check {
    /// Its name. Empty if it has none.
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    /// Its SQL, such as `CHECK (price > 0)`.
    pub definition: String,
}
