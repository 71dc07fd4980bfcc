//! One suite for every driver, through the public API and on real servers. `scripts/test` starts them.
//!
//! An engine implements [`harness::Engine`] in a file of its own, and calls [`suite!`] there; one with a server also
//! implements [`harness::ServerEngine`], and calls [`server_suite!`].

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod cases;
mod credulous;
mod crud;
mod harness;
mod impact;
mod lint;
#[cfg(feature = "mssql")]
mod mssql;
#[cfg(feature = "mysql")]
mod mysql;
mod policy;
#[cfg(feature = "postgres")]
mod postgres;
mod proxy;
mod reads;
mod schema;
mod servers;
#[cfg(feature = "sqlite")]
mod sqlite;
mod writes;

/// Makes a test of each named check, on a database of its own. `[Engine, attribute]` gives each an attribute.
macro_rules! checks {
    ($engine:ident, $($rest:tt)*) => {
        $crate::checks! { [$engine, cfg(test)], $($rest)* }
    };
    ([$engine:ty, $attribute:meta], $module:ident: $($check:ident,)*) => {$(
        #[tokio::test]
        #[$attribute]
        async fn $check() {
            $crate::$module::$check(&$crate::harness::Db::<$engine>::new().await).await;
        }
    )*};
}

/// The checks that every driver must pass.
macro_rules! suite {
    ($engine:tt) => {
        $crate::checks! { $engine, reads:
            values_are_exact,
            null_and_empty_text_stay_distinct,
            twin_columns_both_come_back,
            no_rows_still_names_the_columns,
            parameters_stay_values,
            nothing_escapes_the_row_cap,
            capping_keeps_order_and_names,
            a_million_rows_give_a_bounded_answer,
            a_huge_cell_is_cut_and_says_so,
            errors_have_codes_and_leave_the_session_usable,
            a_read_past_its_deadline_is_stopped,
            a_cancelled_read_ends_and_holds_up_no_other,
        }
        $crate::checks! { $engine, crud:
            pages_cover_every_row_once,
            an_export_streams_every_row_uncut,
            head_and_count_read_a_table,
            insert_returns_the_generated_keys,
            update_and_delete_bind_their_values,
        }
        $crate::checks! { $engine, policy:
            a_denied_table_is_denied_however_it_is_reached,
            a_denied_kind_is_denied_in_any_statement,
            a_cap_holds_inside_the_transaction,
            a_cap_counts_previewed_rows_and_cascades,
            an_allow_rule_approves_only_what_it_wholly_covers,
            no_approver_or_policy_gets_past_the_typed_name,
            an_embedders_policy_keeps_the_connections_restrictions,
        }
        $crate::checks! { $engine, writes:
            a_write_waits_for_approval,
            an_approved_write_runs_once_and_counts_its_rows,
            a_failing_script_names_its_statement_and_changes_nothing,
            a_failing_migration_says_what_stayed,
            a_script_in_its_own_transaction_is_one_write,
            no_transaction_outlives_a_call,
            the_reading_session_stops_writes_by_itself,
        }
    };
}

/// The further checks for a driver that has a server.
macro_rules! server_suite {
    ($engine:tt) => {
        $crate::checks! { $engine, servers:
            notices_are_passed_on,
            a_cancelled_read_is_gone_from_the_server,
            a_timed_out_read_is_gone_from_the_server,
            a_cancelled_write_is_gone_and_never_commits,
            a_write_has_no_read_deadline,
            a_killed_connection_is_replaced,
            a_capped_read_keeps_its_connection,
            a_cut_before_the_commit_changes_nothing,
            a_lost_commit_is_unknown_and_never_replayed,
            a_database_that_is_down_fails_clearly_and_recovers,
            a_refused_login_never_repeats_the_password,
        }
    };
}

pub(crate) use {checks, server_suite, suite};
