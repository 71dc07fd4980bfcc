//! The suite on PostgreSQL, and the checks that only it needs.

#[cfg(unix)]
mod logins;
#[cfg(unix)]
mod own_server;
#[cfg(unix)]
mod pooler;
mod reading;
mod writing;

use std::path::Path;

use serde_json::{Value as Json, json};
use tokio_postgres::{NoTls, SimpleQueryMessage};

use crate::harness::{self, Engine, ServerEngine};

pub struct Postgres;

type Db = harness::Db<Postgres>;

crate::suite!(Postgres);
crate::server_suite!(Postgres);

fn admin_url() -> url::Url {
    harness::admin_url("LAZY_SQL_TEST_POSTGRES_URL")
}

impl Engine for Postgres {
    const PLACEHOLDERS: [&str; 2] = ["$1", "$2"];
    const SLOW_READ: &str = "SELECT pg_sleep(90)";
    const HUGE_TEXT: &str = "repeat('x', 5000000)";
    const UNDOES_DDL: bool = true;

    async fn create(name: &str, _: &Path) -> String {
        let mut url = admin_url();
        Self::direct(url.as_str(), &format!("CREATE DATABASE {name} TEMPLATE template0 ENCODING 'UTF8'")).await;
        url.set_path(name);
        url.into()
    }

    async fn remove(name: &str) {
        Self::direct(admin_url().as_str(), &format!("DROP DATABASE {name} WITH (FORCE)")).await;
    }

    async fn direct(url: &str, sql: &str) -> Vec<String> {
        let (client, connection) = tokio_postgres::connect(url, NoTls).await.unwrap();
        tokio::spawn(connection);
        let first_cell = |message| match message {
            SimpleQueryMessage::Row(row) => Some(row.get(0).unwrap_or("NULL").to_owned()),
            _ => None,
        };
        client.simple_query(sql).await.unwrap().into_iter().filter_map(first_cell).collect()
    }

    fn values() -> Vec<(&'static str, Json)> {
        vec![
            ("true", json!(true)),
            ("(-9223372036854775808)::int8", json!("-9223372036854775808")),
            (
                "1234567890123456789012345678.0123456789::numeric(38,10)",
                json!("1234567890123456789012345678.0123456789"),
            ),
            ("0.1::float8 + 0.2", json!(0.30000000000000004)),
            ("1234567.75::float4", json!(1234567.8)),
            ("'NaN'::float8", json!("NaN")),
            ("'-Infinity'::float4", json!("-Infinity")),
            (r#"'{"id":9007199254740993}'::json"#, json!(r#"{"id":9007199254740993}"#)),
            ("'0.10000000000000000001'::jsonb", json!("0.10000000000000000001")),
            ("ARRAY[9007199254740993, NULL]", json!("{9007199254740993,NULL}")),
            ("'{12345678901234567890.12}'::numeric[]", json!("{12345678901234567890.12}")),
            ("date 'infinity'", json!("infinity")),
            ("date '2024-03-05'", json!("2024-03-05")),
            ("time '24:00:00'", json!("24:00:00")),
            ("timestamp '2024-03-05 01:02:03.456789'", json!("2024-03-05 01:02:03.456789")),
            ("timetz '01:02:03+09'", json!("01:02:03+09")),
            ("interval '1 year 2 mons 3 days 04:05:06.7'", json!("1 year 2 mons 3 days 04:05:06.7")),
            ("int4range(1, 10)", json!("[1,10)")),
            ("md5('')::uuid", json!("d41d8cd9-8f00-b204-e980-0998ecf8427e")),
            (r"'\xdeadbeef00ff'::bytea", json!("0xdeadbeef00ff")),
            (r"'a\b'", json!(r"a\b")),
            ("$q$a;b$q$", json!("a;b")),
            ("ROW(1, 'a b', NULL)", json!(r#"(1,"a b",)"#)),
            ("B'101'", json!("101")),
            ("'pg_monitor=r/pg_monitor'::aclitem", json!("pg_monitor=r/pg_monitor")),
        ]
    }
}

impl ServerEngine for Postgres {
    const DEFAULT_PORT: u16 = 5432;
    const NOTICE: (&str, &str) = ("DO $$ BEGIN RAISE NOTICE 'checked % rows', 3; END $$", "NOTICE: checked 3 rows");
    const COUNT_SLEEPERS: &str =
        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'";

    fn sleep(seconds: u32) -> String {
        format!("pg_sleep({seconds}) IS NOT NULL")
    }

    async fn kill_sessions(url: &str) {
        let others = "datname = current_database() AND pid <> pg_backend_pid()";
        Self::direct(url, &format!("SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE {others}"))
            .await;
    }
}
