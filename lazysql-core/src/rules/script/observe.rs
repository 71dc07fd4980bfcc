//! How each statement changes what is known of the script.

use super::{Later, Script};
use crate::classify::Grammar;
use crate::rules::Trait;
use crate::rules::history::Table;
use crate::syntax::{Action, Change, Command, ConstraintKind, Name, Object, Op, Setting, Syntax};

impl Script {
    fn record(&mut self, later: Later) {
        self.done.insert(later, self.steps);
    }

    /// Takes in a statement, once the rules have seen it.
    pub fn observe(&mut self, grammar: &dyn Grammar, syntax: &Syntax<'_>, is_nested: bool) {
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
        syntax.changes.iter().for_each(|change| self.change(change));
        for action in &syntax.actions {
            self.history.record(profile, action);
            self.act(action, profile.has(Trait::Batches), syntax.verb == "create");
        }
        self.steps += 1;
        self.steps_in_batch += 1;
    }

    fn change(&mut self, change: &Change<'_>) {
        let (Some(table), tokens) = (&change.table, change.tokens) else { return };
        if change.assignments.iter().any(|assignment| self.has_added(table, &assignment.folded(0))) {
            let names = (0..tokens.len()).filter(|&at| tokens.is_name(at));
            self.copied_columns.extend(names.map(|at| (table.key.to_string(), tokens.folded(at).into())));
        }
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
