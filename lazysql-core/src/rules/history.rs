//! What the statements so far, in this file and those before it, have said of the schema.

use std::collections::{HashMap, HashSet};

use crate::classify::lex::{Kind, Tokens};
use crate::syntax::{Action, Column, Constraint, ConstraintKind, Name, Op, Type, commas};

use super::Profile;

#[derive(Debug, Default)]
pub(crate) struct History {
    tables: HashMap<String, Table>,
    /// While changes are on trial, each changed table as it was before.
    saved: Option<HashMap<String, Table>>,
    /// The functions that were declared `STABLE` or `IMMUTABLE`.
    pub(super) stable_functions: HashSet<String>,
    /// The functions that only triggers can call.
    pub(super) trigger_functions: HashSet<String>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Table {
    /// Its `CREATE TABLE` was seen.
    pub is_complete: bool,
    /// Deleting its rows deletes or changes those of another table.
    pub has_cascades: bool,
    columns: HashMap<String, KnownColumn>,
    /// For each `CHECK (column IS NOT NULL)` by name, its column.
    not_null_checks: HashMap<String, String>,
    /// The columns that such a check, once valid, shows to hold no NULL.
    proven: HashSet<String>,
    /// The constraints that only give a default.
    defaults: HashSet<String>,
}

#[derive(Debug, Clone)]
pub(crate) struct KnownColumn {
    pub data_type: Type,
    pub is_required: bool,
    pub has_default: bool,
    pub is_numbered: bool,
    /// It is part of the primary key, and so stays `NOT NULL`.
    pub is_key: bool,
    /// Its character set or collation, if it names one.
    pub collation: Option<String>,
}

impl From<&Column<'_>> for KnownColumn {
    fn from(column: &Column<'_>) -> Self {
        Self {
            data_type: column.data_type.clone(),
            is_required: column.is_required.unwrap_or(column.is_numbered),
            has_default: column.default.is_some(),
            is_numbered: column.is_numbered,
            is_key: column.attributes.find(&["primary"]).is_some(),
            collation: column.collation(),
        }
    }
}

impl History {
    pub(crate) fn table(&self, table: &Name<'_>) -> Option<&Table> {
        self.tables.get(&*table.key)
    }

    pub(crate) fn column(&self, table: &Name<'_>, column: &Name<'_>) -> Option<&KnownColumn> {
        self.table(table)?.columns.get(&*column.key)
    }

    pub(crate) fn is_stable(&self, function: &Name<'_>) -> bool {
        self.stable_functions.contains(&*function.key)
    }

    /// Whether the server knows, without a scan, that a column holds no NULL.
    pub(crate) fn is_proven_not_null(&self, table: &Name<'_>, column: &Name<'_>) -> bool {
        self.table(table).is_some_and(|known| known.proven.contains(&*column.key))
    }

    /// Whether a constraint guards nothing: it is a default, or a check that `NOT NULL` has taken over from.
    pub(crate) fn is_spare(&self, table: &Name<'_>, constraint: &Name<'_>) -> bool {
        self.table(table).is_some_and(|known| {
            let checked = known.not_null_checks.get(&*constraint.key);
            known.defaults.contains(&*constraint.key)
                || checked.is_some_and(|column| known.columns.get(column).is_none_or(|column| column.is_required))
        })
    }

    /// Replaces a table. Foreign keys go by its name, so they refer to the new one.
    pub(super) fn put(&mut self, key: &str, mut table: Table) {
        let old = self.edit(key);
        table.has_cascades |= old.has_cascades;
        *old = table;
    }

    /// Keeps what follows only until [`Self::restore`].
    pub(crate) fn save(&mut self) {
        self.saved = Some(HashMap::new());
    }

    pub(crate) fn restore(&mut self) {
        self.tables.extend(self.saved.take().unwrap_or_default());
    }

    fn edit(&mut self, key: &str) -> &mut Table {
        let table = self.tables.entry(key.into()).or_default();
        if let Some(saved) = &mut self.saved {
            saved.entry(key.into()).or_insert_with(|| table.clone());
        }
        table
    }

    pub(super) fn record(&mut self, profile: &'static Profile, action: &Action<'_>) {
        if let Op::RenameTable(to) = &action.op {
            let known = std::mem::take(self.edit(&action.table.key));
            self.put(&action.table.sibling(to), known);
            return;
        }
        let table = self.edit(&action.table.key);
        let mut edit = |column: &Name<'_>, edit: &dyn Fn(&mut KnownColumn)| {
            table.columns.get_mut(&*column.key).map(edit);
        };
        match &action.op {
            Op::SetType { column, to, .. } => edit(column, &|known| known.data_type = to.clone()),
            Op::SetNotNull(column) => edit(column, &|known| known.is_required = true),
            Op::DropNotNull(column) => edit(column, &|known| known.is_required = false),
            Op::SetDefault(column) => edit(column, &|known| known.has_default = true),
            Op::DropDefault(column) => edit(column, &|known| known.has_default = false),
            Op::AddColumn(column) => {
                table.columns.insert(column.name.key.to_string(), column.into());
                let attributes = column.attributes;
                let default =
                    attributes.find(&["default"]).filter(|&at| attributes.is(at.wrapping_sub(2), "constraint"));
                table.defaults.extend(default.map(|at| attributes.folded(at - 1).into_owned()));
            }
            Op::Redefine { from, to } => {
                table.columns.remove(&*from.key);
                table.columns.insert(to.name.key.to_string(), to.into());
            }
            Op::RenameColumn { from, to } => {
                let known = table.columns.remove(&*from.key);
                table.columns.extend(known.map(|known| (to.key.to_string(), known)));
            }
            Op::DropColumn(column) => drop(table.columns.remove(&*column.key)),
            Op::Validate(name) => table.proven.extend(table.not_null_checks.get(&*name.key).cloned()),
            Op::DropConstraint(name) => {
                table.not_null_checks.remove(&*name.key).map(|column| table.proven.remove(&column));
            }
            Op::AddConstraint(constraint) => {
                table.add_constraint(profile, constraint);
                if let Some(parent) = cascades_from(profile, constraint.tokens) {
                    self.edit(&parent).has_cascades = true;
                }
            }
            _ => {}
        }
    }
}

impl Table {
    pub(super) fn created() -> Self {
        Self { is_complete: true, ..Self::default() }
    }

    fn add_constraint(&mut self, profile: &'static Profile, constraint: &Constraint<'_>) {
        let (tokens, name) = (constraint.tokens, constraint.name.as_ref().map(|name| name.key.to_string()));
        let mut condition = tokens.inside(1);
        if condition.is(0, "(") && condition.after(0) == condition.len() {
            condition = condition.inside(0);
        }
        let column = match constraint.kind {
            ConstraintKind::Check if condition.len() == 4 && condition.has(1, "is not null") => {
                Name::at(profile, condition, 0)
            }
            ConstraintKind::NotNull => Name::at(profile, tokens, 2),
            ConstraintKind::Primary => {
                let listed = commas(tokens.inside(tokens.until(Kind::Open))).filter(|_| constraint.on_column.is_none());
                for name in listed.filter_map(|item| Name::at(profile, item, 0)) {
                    if let Some(column) = self.columns.get_mut(&*name.key) {
                        (column.is_required, column.is_key) = (true, true);
                    }
                }
                None
            }
            ConstraintKind::Default => return self.defaults.extend(name),
            _ => None,
        };
        if let Some(column) = column.map(|column| column.key.into_owned()) {
            self.proven.extend(constraint.is_validated.then(|| column.clone()));
            self.not_null_checks.extend(name.map(|name| (name, column)));
        }
    }
}

/// The table that a foreign key refers to, if deleting its rows changes others.
fn cascades_from(profile: &'static Profile, key: Tokens<'_>) -> Option<String> {
    let parent = key.find(&["references"]).filter(|&at| key.has(at, "… delete cascade|set"))?;
    Name::at(profile, key, parent + 1).map(|name| name.key.into_owned())
}
