//! The one list of checks.

/// Calls `then! { argument, module [guards]: check, check, }` for each group of the checks that need no server.
///
/// `module` is one of [`conformance`](crate::conformance)'s, and `guards` are the variants of
/// [`ReadGuard`](crate::driver::ReadGuard) that the group fits.
#[macro_export]
macro_rules! each_check {
    ($then:path, $argument:tt) => {
        $then! { $argument, reads [Engine, Rollback, None]:
            a_read_is_reviewed_only_where_nothing_guards_it,
        }
        $then! { $argument, reads [Engine, Rollback]:
            values_are_exact,
            null_and_empty_text_stay_distinct,
            twin_columns_both_come_back,
            no_rows_still_names_the_columns,
            parameters_stay_values,
            nothing_escapes_the_row_cap,
            capping_keeps_order_and_names,
            a_capped_read_never_fetches_the_rest,
            a_million_rows_give_a_bounded_answer,
            a_huge_cell_is_cut_and_says_so,
            errors_have_codes_and_leave_the_session_usable,
            a_read_past_its_deadline_is_stopped,
            a_cancelled_read_ends_and_holds_up_no_other,
        }
        $then! { $argument, crud [Engine, Rollback]:
            pages_cover_every_row_once,
            an_export_streams_every_row_uncut,
            head_and_count_read_a_table,
            insert_returns_the_generated_keys,
        }
        $then! { $argument, crud [Engine, Rollback, None]:
            update_and_delete_bind_their_values,
        }
        $then! { $argument, writes [Engine, Rollback, None]:
            a_write_waits_for_approval,
            a_failing_script_names_its_statement_and_changes_nothing,
            a_script_in_its_own_transaction_is_one_write,
            no_transaction_outlives_a_call,
            a_read_commits_nothing,
        }
        $then! { $argument, writes [Engine, Rollback]:
            an_approved_write_runs_once_and_counts_its_rows,
            a_failing_migration_says_what_stayed,
        }
        $then! { $argument, writes [Engine]:
            the_reading_session_stops_writes_by_itself,
        }
    };
}

/// Like [`each_check!`], for the further checks of an engine with a server.
#[macro_export]
macro_rules! each_server_check {
    ($then:path, $argument:tt) => {
        $then! { $argument, servers [Engine, Rollback]:
            notices_are_passed_on,
            a_cancelled_read_is_gone_from_the_server,
            a_timed_out_read_is_gone_from_the_server,
            a_killed_connection_is_replaced,
            a_capped_read_keeps_its_connection,
            a_database_that_is_down_fails_clearly_and_recovers,
        }
        $then! { $argument, servers [Engine, Rollback, None]:
            a_cancelled_write_is_gone_and_never_commits,
            a_write_has_no_read_deadline,
            a_cut_before_the_commit_changes_nothing,
            a_lost_commit_is_unknown_and_never_replayed,
            a_refused_login_never_repeats_the_password,
        }
    };
}
