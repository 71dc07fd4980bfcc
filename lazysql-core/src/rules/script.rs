//! What the script has done so far: what it has created, copied and set, and whether a transaction is open.

use std::collections::{HashMap, HashSet};

use super::history::Table;
use super::{History, Trait};
use crate::classify::Grammar;
use crate::syntax::{Action, Command, ConstraintKind, Name, Object, Op, Setting, Syntax};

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

    fn record(&mut self, later: Later) {
        self.done.insert(later, self.steps);
    }

    /// Takes in a statement, once the rules have seen it.
    pub(super) fn observe(&mut self, grammar: &dyn Grammar, syntax: &Syntax<'_>, is_nested: bool) {
        let (tokens, profile) = (syntax.tokens, grammar.profile());
        match &syntax.command {
            Command::Create(object) => self.create(grammar, syntax, object, is_nested),
            Command::Drop(object) if object.kind == "table" => {
                for name in &object.names {
                    self.history.put(&name.key, Table::default());
                    self.forget(name);
                }
            }
            Command::Alter(object) if object.kind == "table" && object.rest.has(0, "with check check") => {
                object.names.iter().for_each(|table| self.record(Later::Trusted(table.key.to_string())));
            }
            Command::Alter(object) if object.kind != "table" => self.alter(grammar, object),
            Command::Insert { table, .. } if self.is_new(table) => self.copy(grammar, syntax),
            // This pragma does nothing in a transaction.
            Command::Set(settings) if self.in_transaction() && settings.iter().any(|s| s.name == "foreign_keys") => {}
            Command::Set(settings) => settings.iter().for_each(|setting| self.set(setting)),
            Command::Begin => self.has_begun = true,
            Command::End => {
                (self.has_begun, self.is_wrapped) = (false, self.is_review);
                (self.unvalidated, self.enum_values) = Default::default();
                self.settings.retain(|_, setting| !setting.is_local);
                self.record(Later::End);
            }
            Command::Other if syntax.verb == "while" => self.has_loop = true,
            Command::Other if syntax.verb == "enable" => {
                let table = tokens.find(&["on"]).and_then(|on| Name::at(profile, tokens, on + 1));
                table.into_iter().for_each(|table| self.record(Later::Enabled(table.key.into())));
            }
            _ => {}
        }
        for change in &syntax.changes {
            let Some(table) = &change.table else { continue };
            for tokens in change
                .assignments
                .iter()
                .filter(|tokens| self.columns.contains(&(table.key.to_string(), tokens.folded(0).into())))
            {
                let names = (2..tokens.len()).filter(|&at| tokens.is_name(at));
                self.copied_columns.extend(names.map(|at| (table.key.to_string(), tokens.folded(at).into())));
            }
        }
        for action in &syntax.actions {
            self.history.record(profile, action);
            self.act(action, profile.has(Trait::Batches), syntax.verb == "create");
        }
        self.steps += 1;
        self.steps_in_batch += 1;
    }

    fn set(&mut self, setting: &Setting) {
        if !setting.is_off() && setting.value != "replica" {
            self.record(Later::Enabled(setting.name.clone()));
        }
        if !setting.name.starts_with('@') {
            self.settings.insert(setting.name.clone(), setting.clone());
        }
    }

    fn copy(&mut self, grammar: &dyn Grammar, syntax: &Syntax<'_>) {
        self.copied.extend(syntax.sources(grammar).map(|source| source.key.into_owned()));
    }

    fn forget(&mut self, table: &Name<'_>) {
        self.copied.remove(&*table.key);
        if self.relations.remove(&*table.key).is_some() | self.renamed.remove(&*table.key) {
            self.record(Later::Scratch(table.key.to_string()));
        }
    }

    fn create(&mut self, grammar: &dyn Grammar, syntax: &Syntax<'_>, object: &Object<'_>, is_nested: bool) {
        let Some(name) = object.names.first() else { return };
        let key = syntax.actions.first().map_or_else(|| name.key.to_string(), |action| action.table.sibling(name));
        self.record(Later::Exists(key.clone()));
        if object.kind == "function" && object.rest.find(&["stable", "immutable"]).is_some() {
            self.history.stable_functions.insert(key.clone());
        }
        if object.kind == "function" && object.rest.has(0, "( ) returns trigger") {
            self.history.trigger_functions.insert(key.clone());
        }
        let was_there = (object.is_guarded || is_nested) && self.history.table(name).is_some_and(|t| t.is_complete);
        if object.kind == "table" && !was_there {
            self.history.put(&key, Table::created());
            self.copy(grammar, syntax);
        }
        if !object.is_relation() && !object.replaces {
            self.others.insert((object.kind, key));
        } else if object.kind == "table" && !was_there || object.kind != "table" && !object.replaces {
            self.relations.insert(key, !object.is_guarded || object.is_temporary);
        }
    }

    fn alter(&mut self, grammar: &dyn Grammar, object: &Object<'_>) {
        let (Some(name), rest) = (object.names.first(), object.rest) else { return };
        if let Some(to) = Name::at(grammar.profile(), rest, 2).filter(|_| rest.has(0, "rename to")) {
            self.record(Later::Exists(name.sibling(&to)));
            self.renamed.insert(name.sibling(&to));
        } else if rest.has(0, "add value") && self.in_transaction() && !self.is_new_object(object, name) {
            self.enum_values.insert(rest.value(if rest.is(2, "if") { 5 } else { 2 }).into());
        }
    }

    fn act(&mut self, action: &Action<'_>, has_batches: bool, creates: bool) {
        let table = || action.table.key.to_string();
        if let Op::RenameTable(to) = &action.op {
            let (key, is_sure) = (action.table.sibling(to), self.relations.get(&*action.table.key).copied());
            if self.has_copied(&action.table) {
                self.copied.insert(key.clone());
            }
            self.forget(&action.table);
            self.record(Later::Exists(key.clone()));
            return match is_sure {
                Some(_) => drop(self.relations.insert(key, false)),
                None => drop(self.renamed.insert(key)),
            };
        }
        match &action.op {
            Op::AddColumn(_) if creates => {}
            Op::AddColumn(column) => {
                let column = column.name.key.to_string();
                if has_batches && !self.is_new(&action.table) {
                    self.batch_columns.entry(table()).or_default().insert(column.clone());
                }
                self.columns.insert((table(), column.clone()));
                self.record(Later::Column(table(), column));
            }
            Op::AddConstraint(constraint) if constraint.kind != ConstraintKind::Default => {
                self.record(Later::Constraint(table()));
                if !constraint.is_validated && self.in_transaction() {
                    self.unvalidated.extend(constraint.name.as_ref().map(|name| name.key.to_string()));
                }
            }
            Op::SetNotNull(column) => {
                self.record(Later::Constraint(table()));
                self.record(Later::Required(table(), column.key.to_string()));
            }
            Op::SetDefault(column) => self.record(Later::Default(table(), column.key.to_string())),
            Op::AddIndex if action.tokens.is(1, "unique") => self.record(Later::Constraint(table())),
            Op::Other if action.tokens.is_any(0, &["enable", "check"]) => self.record(Later::Enabled(table())),
            op => {
                if let Some((from, to)) = op.new_name() {
                    self.record(Later::Column(table(), to.key.to_string()));
                    self.former_names.insert((table(), to.key.to_string()), from.key.to_string());
                }
            }
        }
    }
}
