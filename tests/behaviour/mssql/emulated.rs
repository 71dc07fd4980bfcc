//! The checks that Iridium can run. It counts no rows, cancels nothing, and has few types.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;

use serde_json::Value as Json;

use super::stand_in::StandIn;
use super::{MsSql, reading, writing};
use crate::harness::{Db, Engine, ServerEngine};

pub struct Emulated;

/// It has one database, so each test has a server.
static SERVERS: Mutex<BTreeMap<String, StandIn>> = Mutex::new(BTreeMap::new());

crate::checks! { Emulated, reads:
    null_and_empty_text_stay_distinct,
    twin_columns_both_come_back,
    nothing_escapes_the_row_cap,
}
crate::checks! { Emulated, crud:
    pages_cover_every_row_once,
    head_and_count_read_a_table,
}
crate::checks! { Emulated, writes:
    a_write_waits_for_approval,
    a_failing_script_names_its_statement_and_changes_nothing,
    a_failing_migration_says_what_stayed,
    no_transaction_outlives_a_call,
    the_reading_session_stops_writes_by_itself,
}
crate::checks! { Emulated, servers:
    a_cut_before_the_commit_changes_nothing,
    a_lost_commit_is_unknown_and_never_replayed,
    a_database_that_is_down_fails_clearly_and_recovers,
}

/// Makes a test of each named check of SQL Server's own.
macro_rules! own_checks {
    ($($module:ident::$check:ident,)*) => {$(
        #[tokio::test]
        async fn $check() {
            $module::$check(&Db::<Emulated>::new().await).await;
        }
    )*};
}

own_checks! {
    reading::variables_live_across_a_read_s_statements,
    reading::a_read_takes_one_round_trip,
    reading::what_a_procedure_writes_in_a_read_is_rolled_back,
    reading::a_server_that_shows_no_plans_runs_nothing,
    writing::batches_share_one_transaction,
}

impl Engine for Emulated {
    const PLACEHOLDERS: [&str; 2] = MsSql::PLACEHOLDERS;
    const SLOW_READ: &str = MsSql::SLOW_READ;
    const HUGE_TEXT: &str = MsSql::HUGE_TEXT;
    const NUMBERED_KEY: &str = MsSql::NUMBERED_KEY;
    const UNDOES_DDL: bool = MsSql::UNDOES_DDL;
    const BEGIN: &str = MsSql::BEGIN;

    fn registry() -> lazysql::driver::Registry {
        lazysql::drivers::registry()
    }

    fn first(rows: u32) -> String {
        MsSql::first(rows)
    }

    async fn create(name: &str, _: &Path) -> String {
        let server = StandIn::emulator();
        let url = server.url();
        SERVERS.lock().unwrap().insert(name.to_owned(), server);
        url
    }

    async fn remove(name: &str) {
        SERVERS.lock().unwrap().remove(name);
    }

    async fn direct(url: &str, sql: &str) -> Vec<String> {
        // To it, `integer` is a text.
        super::direct(url, &sql.replace(" integer", " int")).await
    }

    fn values() -> Vec<(&'static str, Json)> {
        MsSql::values()
    }
}

impl ServerEngine for Emulated {
    const DEFAULT_PORT: u16 = MsSql::DEFAULT_PORT;
    const NOTICE: (&str, &str) = MsSql::NOTICE;
    const COUNT_SLEEPERS: &str = MsSql::COUNT_SLEEPERS;
    const COMMIT: &str = MsSql::COMMIT;

    fn on_the_wire(sql: &str) -> String {
        MsSql::on_the_wire(sql)
    }

    fn sleep(seconds: u32) -> String {
        MsSql::sleep(seconds)
    }

    async fn kill_sessions(url: &str) {
        MsSql::kill_sessions(url).await;
    }
}
