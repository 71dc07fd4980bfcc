//! What the script has done so far: what it has created, copied and set, and whether a transaction is open.

mod observe;

use std::collections::{HashMap, HashSet};

use super::History;
use crate::syntax::{Name, Object, Setting};

/// Something that a script can do later, which makes an earlier statement safe.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Later {
    /// An object with this key is there again.
    Exists(String),
    /// A table with this key turns out to be one that the script only uses on the way.
    Scratch(String),
    /// This table has a column with this key again.
    Column(String, String),
    /// This table gets a constraint or a unique index.
    Constraint(String),
    /// The checks or triggers of this table, or the setting of this name, are on again.
    Enabled(String),
    /// This table's column is `NOT NULL` again.
    Required(String, String),
    /// This table's column has a default again.
    Default(String, String),
    /// This table's constraints are checked against its rows.
    Trusted(String),
    /// The transaction ends.
    End,
}

#[derive(Default)]
pub(crate) struct Script {
    pub is_review: bool,
    pub is_down: bool,
    /// The server's version, if it is given.
    pub version: Option<[u32; 2]>,
    /// Whether the runner wraps the script in a transaction.
    pub is_wrapped: bool,
    /// The comment that keeps this runner from doing so.
    pub opt_out: Option<&'static str>,
    pub history: History,
    /// How many statements have been seen, in all and in this batch.
    pub steps: usize,
    pub steps_in_batch: usize,
    /// Whether this batch has a loop.
    pub has_loop: bool,
    /// Whether the script itself has opened a transaction that is still open.
    pub has_begun: bool,
    /// The constraints that this transaction has added `NOT VALID`.
    pub unvalidated: HashSet<String>,
    /// The values that this transaction has added to existing enum types.
    pub enum_values: HashSet<String>,
    /// For each existing table, the columns that this batch has added.
    pub batch_columns: HashMap<String, HashSet<String>>,
    /// The tables, views, sequences and indexes that it has created, and whether it is sure to have.
    relations: HashMap<String, bool>,
    others: HashSet<(&'static str, String)>,
    columns: HashSet<(String, String)>,
    copied_columns: HashSet<(String, String)>,
    former_names: HashMap<(String, String), String>,
    /// The tables whose rows it has copied to a new one.
    copied: HashSet<String>,
    /// The names that it has given to existing tables.
    renamed: HashSet<String>,
    settings: HashMap<String, Setting>,
    /// The last statement that did each thing.
    done: HashMap<Later, usize>,
}

impl Script {
    pub fn for_review() -> Self {
        Self { is_review: true, is_wrapped: true, ..Self::default() }
    }

    pub fn in_transaction(&self) -> bool {
        self.is_wrapped || self.has_begun
    }

    /// Whether the server is known to be older than this. Otherwise it is taken to be a current one.
    pub fn is_before(&self, version: [u32; 2]) -> bool {
        self.version.is_some_and(|own| own < version)
    }

    pub fn setting(&self, name: &str) -> Option<&Setting> {
        self.settings.get(name)
    }

    /// Whether a timeout is set to something other than `unbounded`.
    pub fn is_bounded(&self, timeout: &str, unbounded: &str) -> bool {
        let value = self.setting(timeout).map(|setting| &*setting.value).filter(|value| *value != "default");
        value.is_some_and(|value| value.trim_end_matches(['m', 's', ' ']) != unbounded)
    }

    /// Whether the script has created this table, so that nobody else uses it yet.
    pub fn is_new(&self, table: &Name<'_>) -> bool {
        self.relations.contains_key(&*table.key) || table.key.starts_with(['#', '@']) || table.key.starts_with("temp.")
    }

    /// Whether this table can hold only what the script has put there. A reviewer is told of a loss all the same.
    pub fn is_scratch(&self, table: &Name<'_>) -> bool {
        !self.is_review && self.is_new(table) && self.relations.get(&*table.key) != Some(&false)
    }

    pub fn is_new_object(&self, object: &Object<'_>, name: &Name<'_>) -> bool {
        if object.is_relation() {
            self.is_new(name)
        } else {
            self.others.contains(&(object.kind, name.key.to_string()))
        }
    }

    /// Whether code that is still running can be using this object.
    pub fn may_be_in_use(&self, object: &Object<'_>, name: &Name<'_>) -> bool {
        let is_for_triggers = object.kind == "function" && self.history.trigger_functions.contains(&*name.key);
        !(is_for_triggers || self.is_new_object(object, name) || self.has_renamed_to(name))
    }

    /// If an UPDATE has copied this column's values to a new one, the name that the column had before the script.
    pub fn copied_column(&self, table: &Name<'_>, column: &Name<'_>) -> Option<String> {
        let key = (table.key.to_string(), column.key.to_string());
        self.copied_columns.contains(&key).then(|| self.former_names.get(&key).cloned().unwrap_or(key.1))
    }

    pub fn is_new_column(&self, table: &Name<'_>, column: &str) -> bool {
        self.is_scratch(table) || self.has_added(table, column)
    }

    pub fn has_added(&self, table: &Name<'_>, column: &str) -> bool {
        self.columns.contains(&(table.key.to_string(), column.into()))
    }

    pub fn has_copied(&self, table: &Name<'_>) -> bool {
        self.copied.contains(&*table.key)
    }

    pub fn has_renamed_to(&self, table: &Name<'_>) -> bool {
        self.renamed.contains(&*table.key)
    }

    /// Whether the statement with this number, or a later one, has done something.
    pub fn has_done(&self, later: &Later, since: usize) -> bool {
        self.done.get(later).is_some_and(|&step| step >= since)
    }

    pub fn end_batch(&mut self) {
        (self.steps_in_batch, self.has_loop) = (0, false);
        self.batch_columns = HashMap::new();
    }
}
