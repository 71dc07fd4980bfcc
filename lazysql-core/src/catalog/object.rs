//! Tables, views, routines, sequences and types.

use serde::{Deserialize, Serialize};

use super::{Check, Column, ForeignKey, Index, Name, is_default};

/// One object. Parts that its kind lacks, or that weren't asked for, are empty.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Object {
    /// Its schema: on MySQL its database, and on SQLite `main`.
    pub schema: String,
    /// Its name.
    pub name: String,
    /// What it is.
    pub kind: ObjectKind,
    /// Whether a statement must name its schema to reach it.
    #[serde(skip_serializing_if = "is_default")]
    pub needs_schema: bool,
    /// Its comment.
    #[serde(skip_serializing_if = "is_default")]
    pub comment: Option<String>,
    /// About how many rows it holds, if the engine knows.
    #[serde(skip_serializing_if = "is_default")]
    pub rows: Option<u64>,
    /// Whether `rows` was counted.
    #[serde(skip_serializing_if = "is_default")]
    pub rows_exact: bool,
    /// MySQL's storage engine, the module of a SQLite virtual table, or the server of a foreign table.
    #[serde(skip_serializing_if = "is_default")]
    pub engine: Option<String>,
    /// Whether a rollback may leave its changes in place.
    #[serde(skip_serializing_if = "is_default")]
    pub no_rollback: bool,
    /// Whether policies can hide rows from a login.
    #[serde(skip_serializing_if = "is_default")]
    pub row_security: bool,
    /// How it is partitioned, such as `RANGE (day)`.
    #[serde(skip_serializing_if = "is_default")]
    pub partition_key: Option<String>,
    /// How many partitions it has.
    #[serde(skip_serializing_if = "is_default")]
    pub partitions: u64,
    /// Its partitions at every level, if they are tables of their own. No description shows them.
    #[serde(skip_serializing)]
    pub partition_tree: Vec<Partition>,
    /// The tables that it is a partition of, or inherits from.
    #[serde(skip_serializing_if = "is_default")]
    pub parents: Vec<Name>,
    /// The tables that inherit from it, whose rows it shows too. Partitions aren't listed.
    #[serde(skip_serializing_if = "is_default")]
    pub heirs: Vec<Name>,
    /// A routine's arguments and result, a sequence's numbering, or what a type is made of.
    #[serde(skip_serializing_if = "is_default")]
    pub signature: Option<String>,
    /// An enum's labels.
    #[serde(skip_serializing_if = "is_default")]
    pub labels: Vec<String>,
    /// Its columns, in order.
    #[serde(skip_serializing_if = "is_default")]
    pub columns: Vec<Column>,
    /// Its indexes, with its primary and unique keys.
    #[serde(skip_serializing_if = "is_default")]
    pub indexes: Vec<Index>,
    /// The keys by which it refers to tables.
    #[serde(skip_serializing_if = "is_default")]
    pub foreign_keys: Vec<ForeignKey>,
    /// The keys by which tables refer to it, its own included.
    #[serde(skip_serializing_if = "is_default")]
    pub referenced_by: Vec<ForeignKey>,
    /// Its checks.
    #[serde(skip_serializing_if = "is_default")]
    pub checks: Vec<Check>,
    /// Its triggers, and PostgreSQL's rules.
    #[serde(skip_serializing_if = "is_default")]
    pub triggers: Vec<Trigger>,
    /// The DDL that would create it.
    #[serde(skip_serializing_if = "is_default")]
    pub definition: Option<String>,
}

/// A partition, and how it differs from the table that it is listed for.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Partition {
    /// Its name, with its schema.
    pub name: Name,
    /// Whether its checks, indexes or generated columns use code that the table's don't.
    pub has_own_calls: bool,
    /// Whether it has a trigger, or is referred to by a foreign key, that the table hasn't.
    pub has_own_effects: bool,
}

/// The kinds of object.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ObjectKind {
    /// A table, partitioned or not.
    #[default]
    Table,
    /// A table whose rows are on another server.
    ForeignTable,
    /// A view.
    View,
    /// A view whose rows are stored.
    MaterializedView,
    /// A function.
    Function,
    /// A procedure.
    Procedure,
    /// A sequence.
    Sequence,
    /// An enum, a domain, a range or a composite type.
    Type,
}

/// Something that runs when rows change.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Trigger {
    /// Its name.
    pub name: String,
    /// When it runs.
    pub timing: Timing,
    /// The changes that set it off.
    pub events: Vec<Event>,
    /// Whether it runs once for a statement, not for each row.
    #[serde(skip_serializing_if = "is_default")]
    pub per_statement: bool,
    /// Whether it is switched off.
    #[serde(skip_serializing_if = "is_default")]
    pub disabled: bool,
    /// What it runs, as SQL, with any condition.
    #[serde(skip_serializing_if = "is_default")]
    pub action: String,
    /// The text of the function that it names, if the dialect can read that. No description shows it.
    #[serde(skip_serializing)]
    pub body: Option<String>,
}

/// When a trigger runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Timing {
    /// Before the change.
    #[default]
    Before,
    /// After the change.
    After,
    /// In place of the change.
    InsteadOf,
}

/// A change that sets a trigger off.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// `INSERT`.
    Insert,
    /// `UPDATE`.
    Update,
    /// `DELETE`.
    Delete,
    /// `TRUNCATE`.
    Truncate,
}

impl ObjectKind {
    /// Whether it is a table or a view of some kind.
    pub fn is_relation(self) -> bool {
        self <= Self::MaterializedView
    }
}

impl Object {
    /// Its name with its schema.
    pub fn full_name(&self) -> Name {
        Name::new(Some(&self.schema), &self.name)
    }

    /// The column with exactly this name.
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    /// The columns of its primary key.
    pub fn primary_key(&self) -> Option<Vec<&str>> {
        self.indexes.iter().find(|index| index.primary)?.key()
    }

    /// Its primary key and unique keys. Partial indexes and those on expressions are no keys.
    pub fn unique_keys(&self) -> impl Iterator<Item = Vec<&str>> {
        self.indexes.iter().filter_map(Index::key)
    }

    /// The columns that identify a row: the primary key, or else a unique key without NULLs.
    pub fn row_key(&self) -> Option<Vec<&str>> {
        let is_required = |name: &&str| self.column(name).is_some_and(|column| !column.nullable);
        self.primary_key().or_else(|| self.unique_keys().find(|key| key.iter().all(is_required)))
    }
}
