//! What a rule is shown.

use std::ops::Deref;

use super::{Profile, Script, Trait};
use crate::classify::{Grammar, Span, Verdict};
use crate::syntax::{Action, Change, Column, Constraint, ConstraintKind, Name, Op, Syntax, Type};

/// One statement, and what came before it.
pub(crate) struct Step<'a> {
    pub(super) syntax: &'a Syntax<'a>,
    pub grammar: &'a dyn Grammar,
    pub profile: &'static Profile,
    pub script: &'a Script,
    /// The classifier's findings. A statement within another has none of its own.
    pub verdict: Option<&'a Verdict<'a>>,
    /// It stands within a block, so that it may run only under some condition.
    pub is_nested: bool,
    /// It is held in a string, and compiled by itself.
    pub is_dynamic: bool,
}

impl<'a> Deref for Step<'a> {
    type Target = Syntax<'a>;

    fn deref(&self) -> &Syntax<'a> {
        self.syntax
    }
}

impl<'a> Step<'a> {
    pub fn has(&self, behaviour: Trait) -> bool {
        self.profile.has(behaviour)
    }

    pub fn whole(&self) -> Span {
        self.tokens.whole()
    }

    /// What the statement does to tables that were there before the script.
    pub fn on_existing(&self) -> impl Iterator<Item = &Action<'a>> {
        let creates = self.creates(&["table"]).is_some();
        self.actions.iter().filter(move |action| !creates && !self.script.is_new(&action.table))
    }

    /// The constraints of these kinds that it adds to such tables.
    pub fn new_constraints(&self, kinds: &[ConstraintKind]) -> impl Iterator<Item = (&Action<'a>, &Constraint<'a>)> {
        self.on_existing().filter_map(|action| match &action.op {
            Op::AddConstraint(constraint) if kinds.contains(&constraint.kind) => Some((action, constraint)),
            _ => None,
        })
    }

    /// The columns that it adds, to any table.
    pub fn columns(&self) -> impl Iterator<Item = (&Action<'a>, &Column<'a>)> {
        self.actions
            .iter()
            .filter_map(|action| if let Op::AddColumn(column) = &action.op { Some((action, column)) } else { None })
    }

    /// The types that it gives to columns, new or old.
    pub fn types(&self) -> impl Iterator<Item = (&Action<'a>, &Type)> {
        let changed = self.actions.iter().filter_map(|action| Some((action, action.op.new_type()?.1)));
        self.columns().map(|(action, column)| (action, &column.data_type)).chain(changed)
    }

    /// Whether a change touches only tables or columns that the script has added. In a review that excuses nothing.
    pub fn loses_nothing(&self, change: &Change<'_>) -> bool {
        let Some(table) = change.table.as_ref().filter(|_| !self.script.is_review) else { return false };
        let mut columns = change.assignments.iter().map(|assignment| Name::at(self.profile, *assignment, 0));
        self.script.is_scratch(table)
            || !change.assignments.is_empty()
                && columns.all(|column| column.is_some_and(|column| self.script.has_added(table, column.last())))
    }
}
