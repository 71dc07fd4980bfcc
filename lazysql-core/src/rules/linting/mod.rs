//! Rules about what kept the linter from its work.

pub(crate) mod bad_ignore;
pub(crate) mod not_understood;
pub(crate) mod unused_ignore;

use super::Rule;

pub(super) static RULES: &[&Rule] = &[&not_understood::RULE, &bad_ignore::RULE, &unused_ignore::RULE];
