//! Rules about rows and values that are lost.

mod alter_ignore;
mod always_true_where;
mod cascade;
mod drop;
mod drop_column;
mod drop_database;
mod lost_attributes;
mod merge_deletes_all;
mod narrowed_type;
mod no_where;
mod non_transactional_engine;
mod rebuild_with_foreign_keys;
mod truncate;
mod unlogged_table;
mod unsafe_pragma;

use super::Rule;

pub(super) static RULES: &[&Rule] = &[
    &no_where::RULE,
    &always_true_where::RULE,
    &drop::RULE,
    &drop_database::RULE,
    &drop_column::RULE,
    &truncate::RULE,
    &cascade::RULE,
    &narrowed_type::RULE,
    &lost_attributes::RULE,
    &non_transactional_engine::RULE,
    &unlogged_table::RULE,
    &alter_ignore::RULE,
    &merge_deletes_all::RULE,
    &rebuild_with_foreign_keys::RULE,
    &unsafe_pragma::RULE,
];
