//! Matters of taste or policy, which are off by default.

mod constrained_domain;
mod enum_value_order;
mod no_primary_key;
mod no_xact_abort;
mod not_rerunnable;
mod prefer_bigint;
mod prefer_identity;
mod prefer_text;
mod prefer_timestamptz;
mod prefer_utf8mb4;
mod statement_timeout;
mod unqualified_table;

use super::Rule;

pub(super) static RULES: &[&Rule] = &[
    &statement_timeout::RULE,
    &prefer_bigint::RULE,
    &prefer_identity::RULE,
    &prefer_text::RULE,
    &prefer_timestamptz::RULE,
    &prefer_utf8mb4::RULE,
    &no_primary_key::RULE,
    &not_rerunnable::RULE,
    &unqualified_table::RULE,
    &enum_value_order::RULE,
    &constrained_domain::RULE,
    &no_xact_abort::RULE,
];
