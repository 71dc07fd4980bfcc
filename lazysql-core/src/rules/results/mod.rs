//! Rules about SQL that doesn't do what it seems to.

mod and_in_set;
mod duplicate_column;
mod frozen_default;
mod not_in_null;
mod not_in_nullable;
mod null_comparison;
mod sequence_restart;
mod unordered_limit;
mod unsized_varchar;
mod value_count;

use super::Rule;

pub(super) static RULES: &[&Rule] = &[
    &null_comparison::RULE,
    &not_in_null::RULE,
    &not_in_nullable::RULE,
    &unordered_limit::RULE,
    &and_in_set::RULE,
    &duplicate_column::RULE,
    &value_count::RULE,
    &unsized_varchar::RULE,
    &frozen_default::RULE,
    &sequence_restart::RULE,
];
