//! One suite for every driver, through the public API and on real servers. `scripts/test` starts them.
//!
//! An engine implements [`harness::Engine`] in a file of its own, and calls [`suite!`] there; one with a server also
//! implements [`harness::ServerEngine`], and calls [`server_suite!`].

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

#[cfg(feature = "sqlite")]
mod broken;
mod cases;
mod credulous;
mod harness;
mod impact;
mod lint;
#[cfg(feature = "mssql")]
mod mssql;
#[cfg(unix)]
mod mutants;
#[cfg(feature = "mysql")]
mod mysql;
mod policy;
#[cfg(feature = "postgres")]
mod postgres;
#[cfg(all(unix, any(feature = "postgres", feature = "mysql")))]
mod restarts;
mod schema;
mod servers;
mod sizes;
#[cfg(feature = "sqlite")]
mod sqlite;

use lazysql::conformance::{crud, proxy, reads, writes};

/// Makes a test of each named check, on a database of its own. `[Engine, attribute]` gives each an attribute.
macro_rules! checks {
    ($engine:ident, $($rest:tt)*) => {
        $crate::checks! { [$engine, cfg(test)], $($rest)* }
    };
    ([$engine:ty, $attribute:meta], $module:ident $([$($guard:ident),*])?: $($check:ident,)*) => {$(
        #[tokio::test]
        #[$attribute]
        async fn $check() {
            $crate::$module::$check($crate::harness::Db::<$engine>::new().await.as_ref()).await;
        }
    )*};
}

/// The checks that every driver must pass.
macro_rules! suite {
    ($engine:tt) => {
        lazysql::each_check!($crate::checks, $engine);
        $crate::checks! { $engine, sizes:
            a_list_of_50_000_and_an_insert_of_5_mb_work,
            what_nests_too_deeply_is_refused_and_the_next_call_works,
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
    };
}

/// The further checks for a driver that has a server.
macro_rules! server_suite {
    ($engine:tt) => {
        lazysql::each_server_check!($crate::checks, $engine);
    };
}

pub(crate) use {checks, server_suite, suite};
