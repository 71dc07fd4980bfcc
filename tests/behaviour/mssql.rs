//! The suite on SQL Server, and the checks that only it needs.
//!
//! Microsoft's server runs only in its container, so the tests that need it are ignored unless asked for. The rest run
//! on stand-ins, each for what it can show.

mod catalog;
mod emulated;
mod logins;
mod reading;
mod scripted;
mod stand_in;
mod writing;

use std::path::Path;

use serde_json::{Value as Json, json};
use tiberius::{AuthMethod, Client, ColumnData, Config, EncryptionLevel};
use tokio::net::TcpStream;
use tokio_util::compat::TokioAsyncWriteCompatExt;

use crate::harness::{self, Engine, ServerEngine};

pub struct MsSql;

type Db = harness::Db<MsSql>;

crate::suite!([MsSql, ignore = "needs Microsoft's server"]);
crate::server_suite!([MsSql, ignore = "needs Microsoft's server"]);

/// Makes a test of each named check that needs Microsoft's server.
macro_rules! on_the_real_server {
    ($module:ident: $($check:ident,)*) => {$(
        #[tokio::test]
        #[ignore = "needs Microsoft's server"]
        async fn $check() {
            $module::$check(&Db::new().await).await;
        }
    )*};
}

on_the_real_server! { reading:
    money_past_a_float_is_marked_as_rounded,
    variables_live_across_a_read_s_statements,
    a_document_comes_back_as_one_cell,
    a_describing_procedure_runs_by_its_name_alone,
    what_a_procedure_writes_in_a_read_is_rolled_back,
    a_read_takes_one_round_trip,
    a_view_is_judged_by_what_it_does,
    a_linked_server_is_refused_behind_a_synonym,
    a_plan_is_read_and_no_write_is_sent,
}
on_the_real_server! { writing:
    batches_share_one_transaction,
    counts_leave_out_triggers_and_survive_nocount,
    null_binds_to_any_type,
    a_procedure_that_commits_is_reported,
    a_procedure_that_rolls_back_stops_the_script,
    a_merge_is_counted,
    rows_are_inserted_into_a_table_with_a_trigger,
}
on_the_real_server! { catalog:
    a_table_is_described_with_its_keys_and_comments,
    a_table_s_definition_makes_the_same_table,
    routines_views_and_types_are_listed,
    the_suggested_login_reads_and_cannot_write,
}

fn admin_url() -> url::Url {
    harness::admin_url("LAZY_SQL_TEST_MSSQL_URL")
}

/// Runs a script, whose batches end at `\nGO\n`, with tiberius alone.
async fn direct(url: &str, sql: &str) -> Vec<String> {
    let target = lazysql::drivers::registry().parse(url).unwrap();
    let mut config = Config::new();
    config.authentication(AuthMethod::sql_server(target.user.unwrap(), target.password.unwrap().expose()));
    config.encryption(EncryptionLevel::NotSupported);
    config.database(target.database.as_deref().unwrap_or("master"));
    let socket = TcpStream::connect(target.address.to_string()).await.unwrap();
    socket.set_nodelay(true).unwrap();
    let mut client = Client::connect(config, socket.compat_write()).await.unwrap();
    let mut cells = Vec::new();
    for batch in sql.split("\nGO\n") {
        let answer = async { client.simple_query(batch).await?.into_results().await };
        let rows = answer.await.unwrap_or_else(|cause| panic!("{batch}: {cause}")).into_iter().flatten();
        cells.extend(rows.map(|row| match row.into_iter().next() {
            Some(ColumnData::I32(Some(number))) => number.to_string(),
            Some(ColumnData::I64(Some(number))) => number.to_string(),
            Some(ColumnData::String(Some(text))) => text.into_owned(),
            other => format!("{other:?}"),
        }));
    }
    cells
}

async fn end_sessions(url: &str, database: &str) {
    let others = format!(
        "SELECT CAST(session_id AS int) FROM sys.dm_exec_sessions
         WHERE database_id = DB_ID('{database}') AND session_id <> @@SPID AND program_name = 'lazysql'"
    );
    for session in direct(url, &others).await {
        direct(url, &format!("BEGIN TRY KILL {session} END TRY BEGIN CATCH PRINT 'gone already' END CATCH")).await;
    }
    while !direct(url, &others).await.is_empty() {
        tokio::time::sleep(std::time::Duration::from_millis(20)).await;
    }
}

impl Engine for MsSql {
    const PLACEHOLDERS: [&str; 2] = ["@P1", "@P2"];
    const SLOW_READ: &str = "SELECT max(a.id + b.id + c.id + d.id + e.id + f.id + g.id + h.id + i.id + j.id + k.id)
        FROM items a, items b, items c, items d, items e, items f, items g, items h, items i, items j, items k";
    const HUGE_TEXT: &str = "replicate(CAST('x' AS varchar(max)), 5000000)";
    const NUMBERED_KEY: &str = "int IDENTITY PRIMARY KEY";
    const UNDOES_DDL: bool = true;
    const BEGIN: &str = "BEGIN TRANSACTION";
    const UNICODE: &str = "N";

    fn registry() -> lazysql::driver::Registry {
        lazysql::drivers::registry()
    }

    fn first(rows: u32) -> String {
        format!("OFFSET 0 ROWS FETCH NEXT {rows} ROWS ONLY")
    }

    fn integer(value: i64) -> String {
        format!("CAST({value} AS bigint)")
    }

    async fn create(name: &str, _: &Path) -> String {
        let mut url = admin_url();
        direct(url.as_str(), &format!("CREATE DATABASE {name}")).await;
        url.set_path(name);
        url.into()
    }

    async fn remove(name: &str) {
        end_sessions(admin_url().as_str(), name).await;
        direct(admin_url().as_str(), &format!("DROP DATABASE {name}")).await;
    }

    async fn direct(url: &str, sql: &str) -> Vec<String> {
        direct(url, sql).await
    }

    fn values() -> Vec<(&'static str, Json)> {
        let wide = "1234567890123456789012345678.0123456789";
        vec![
            ("CAST(1 AS bit)", json!(true)),
            ("CAST(255 AS tinyint)", json!(255)),
            ("CAST('1234567890123456789012345678.0123456789' AS decimal(38,10))", json!(wide)),
            ("CAST(-0.05 AS numeric(5,3))", json!("-0.050")),
            ("CAST(5 AS decimal(9,0))", json!("5")),
            ("CAST('549755813887.9999' AS money)", json!("549755813887.9999")),
            ("CAST('-214748.3648' AS smallmoney)", json!("-214748.3648")),
            ("CAST(0.1 AS float) + CAST(0.2 AS float)", json!(0.30000000000000004)),
            ("CAST(1234567.75 AS real)", json!(1234567.8)),
            ("CAST('2024-03-05' AS date)", json!("2024-03-05")),
            ("CAST('01:02:03.4' AS time(2))", json!("01:02:03.40")),
            ("CAST('2024-03-05T01:02:03.457' AS datetime)", json!("2024-03-05 01:02:03.457")),
            ("CAST('2024-03-05T01:02:00' AS smalldatetime)", json!("2024-03-05 01:02:00")),
            ("CAST('2024-03-05 01:02:03.456789' AS datetime2(6))", json!("2024-03-05 01:02:03.456789")),
            ("CAST('2024-03-05 01:02:03.4 +09:00' AS datetimeoffset(1))", json!("2024-03-05 01:02:03.4 +09:00")),
            (
                "CAST('d41d8cd9-8f00-b204-e980-0998ecf8427e' AS uniqueidentifier)",
                json!("D41D8CD9-8F00-B204-E980-0998ECF8427E"),
            ),
            ("0xDEADBEEF00FF", json!("0xdeadbeef00ff")),
            ("CAST('<a b=\"1\">c</a>' AS xml)", json!("<a b=\"1\">c</a>")),
            ("CAST(CAST(1.50 AS decimal(4,2)) AS sql_variant)", json!("1.50")),
            ("CAST(7 AS sql_variant)", json!(7)),
            (r"'a\b'", json!(r"a\b")),
            ("CAST('2024-03-05 01:02:03.4567891' AS datetime2)", json!("2024-03-05 01:02:03.4567891")),
        ]
    }
}

impl ServerEngine for MsSql {
    const DEFAULT_PORT: u16 = 1433;
    const NOTICE: (&str, &str) = ("PRINT 'checked 3 rows'", "checked 3 rows");
    const COUNT_SLEEPERS: &str = "SELECT count(*) FROM sys.dm_exec_requests r
        JOIN sys.dm_exec_sessions s ON s.session_id = r.session_id
        WHERE r.database_id = DB_ID() AND s.program_name = 'lazysql' AND (r.command = 'WAITFOR' OR r.cpu_time > 300)";
    const COMMIT: &str = "C\0O\0M\0M\0I\0T\0";

    fn on_the_wire(sql: &str) -> String {
        sql.chars().flat_map(|letter| [letter, '\0']).collect()
    }

    /// No expression can sleep, so the next statement does.
    fn sleep(seconds: u32) -> String {
        format!("1 = 1; WAITFOR DELAY '00:{:02}:{:02}'", seconds / 60, seconds % 60)
    }

    async fn kill_sessions(url: &str) {
        end_sessions(url, &direct(url, "SELECT DB_NAME()").await[0]).await;
    }
}
