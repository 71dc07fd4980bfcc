//! The columns of tables, views and composite types.

use serde::{Deserialize, Serialize};

use super::is_default;

/// One column.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Column {
    /// Its name.
    pub name: String,
    /// Its exact type, as DDL writes it, such as `character varying(40)`. Empty where none was declared.
    #[serde(rename = "type")]
    pub type_name: String,
    /// Whether it can hold NULL.
    pub nullable: bool,
    /// Its default, as SQL.
    #[serde(skip_serializing_if = "is_default")]
    pub default: Option<String>,
    /// How it is computed, if no statement can set it.
    #[serde(skip_serializing_if = "is_default")]
    pub generated: Option<Generated>,
    /// Whether the server numbers it: an identity, a serial, `AUTO_INCREMENT` or SQLite's row id.
    #[serde(skip_serializing_if = "is_default")]
    pub identity: Option<Identity>,
    /// What an UPDATE that doesn't name it sets it to, as SQL.
    #[serde(skip_serializing_if = "is_default")]
    pub on_update: Option<String>,
    /// Whether `SELECT *` leaves it out.
    #[serde(skip_serializing_if = "is_default")]
    pub invisible: bool,
    /// Its collation, if that isn't the usual one.
    #[serde(skip_serializing_if = "is_default")]
    pub collation: Option<String>,
    /// The labels of its enum type, where `type_name` doesn't hold them.
    #[serde(skip_serializing_if = "is_default")]
    pub labels: Vec<String>,
    /// Its comment.
    #[serde(skip_serializing_if = "is_default")]
    pub comment: Option<String>,
}

/// How a generated column gets its value.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Generated {
    /// The expression, as SQL. Empty where the engine itself supplies the value.
    #[serde(skip_serializing_if = "is_default")]
    pub expression: String,
    /// Whether the value is stored, not computed when read.
    pub stored: bool,
}

/// Who numbers a column.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Identity {
    /// The server, unless an INSERT overrides that in the engine's own way.
    Always,
    /// The server, unless an INSERT gives a value.
    ByDefault,
}
