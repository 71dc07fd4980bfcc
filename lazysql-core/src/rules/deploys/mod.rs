//! Rules about migrations that fail, or that break the code which is still running.

mod column_in_same_batch;
mod disabled_checks;
mod drop_constraint;
mod drop_default;
mod drop_not_null;
mod drop_object;
mod fails_in_transaction;
mod first_in_batch;
mod ignored_reference;
mod implicit_commit;
mod long_name;
mod nested_transaction;
mod new_enum_value;
mod not_atomic;
mod pragma_in_transaction;
mod rename_column;
mod rename_object;
mod rename_table;
mod required_column;
mod uncommitted_transaction;
mod unsupported_alter;
mod unsupported_column;
mod untrusted_constraint;

use super::Rule;

pub(super) static RULES: &[&Rule] = &[
    &rename_table::RULE,
    &rename_column::RULE,
    &rename_object::RULE,
    &drop_object::RULE,
    &drop_constraint::RULE,
    &drop_not_null::RULE,
    &drop_default::RULE,
    &required_column::RULE,
    &unsupported_column::RULE,
    &unsupported_alter::RULE,
    &fails_in_transaction::RULE,
    &pragma_in_transaction::RULE,
    &implicit_commit::RULE,
    &nested_transaction::RULE,
    &uncommitted_transaction::RULE,
    &new_enum_value::RULE,
    &untrusted_constraint::RULE,
    &disabled_checks::RULE,
    &first_in_batch::RULE,
    &column_in_same_batch::RULE,
    &ignored_reference::RULE,
    &long_name::RULE,
    &not_atomic::RULE,
];
