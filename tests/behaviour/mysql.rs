//! The suite on MySQL or MariaDB, and the checks that only they need.

#[cfg(unix)]
mod impact;
mod lint;
#[cfg(unix)]
mod logins;
#[cfg(unix)]
pub mod own_server;
mod reading;
mod settings;
mod writing;

use std::path::Path;

use mysql_async::prelude::Queryable;
use mysql_async::{Conn, Opts, OptsBuilder, Row};
use serde_json::{Value as Json, json};

use crate::harness::{self, Engine, ServerEngine};

pub struct MySql;

type Db = harness::Db<MySql>;

crate::suite!(MySql);
crate::server_suite!(MySql);

fn admin_url() -> url::Url {
    harness::admin_url("LAZY_SQL_TEST_MYSQL_URL")
}

/// A connection that doesn't go through lazysql.
pub async fn connect(url: &str) -> Conn {
    let options = Opts::from_url(&url.replacen("mariadb:", "mysql:", 1)).unwrap();
    Conn::new(OptsBuilder::from_opts(options).prefer_socket(false)).await.unwrap()
}

async fn is_mariadb(db: &Db) -> bool {
    db.direct("SELECT @@version").await[0].contains("MariaDB")
}

impl Engine for MySql {
    const PLACEHOLDERS: [&str; 2] = ["?", "?"];
    const SLOW_READ: &str = "SELECT SLEEP(90)";
    const HUGE_TEXT: &str = "REPEAT('x', 5000000)";
    const NUMBERED_KEY: &str = "integer AUTO_INCREMENT PRIMARY KEY";
    const UNDOES_DDL: bool = false;

    fn registry() -> lazysql::driver::Registry {
        lazysql::drivers::registry()
    }

    async fn create(name: &str, _: &Path) -> String {
        let mut url = admin_url();
        Self::direct(url.as_str(), &format!("CREATE DATABASE {name} CHARACTER SET utf8mb4")).await;
        url.set_path(name);
        url.into()
    }

    async fn remove(name: &str) {
        let users = format!("DROP USER IF EXISTS {name}");
        Self::direct(admin_url().as_str(), &format!("DROP DATABASE {name}; {users}")).await;
    }

    async fn direct(url: &str, sql: &str) -> Vec<String> {
        let (mut conn, mut cells) = (connect(url).await, Vec::new());
        let mut result = conn.query_iter(sql).await.unwrap();
        while result.columns().is_some() {
            let first_cell = |row: Row| row.get::<Option<String>, _>(0).flatten().unwrap_or("NULL".to_owned());
            cells.extend(result.collect().await.unwrap().into_iter().map(first_cell));
        }
        result.drop_result().await.unwrap();
        conn.disconnect().await.unwrap();
        cells
    }

    fn values() -> Vec<(&'static str, Json)> {
        vec![
            ("18446744073709551615", json!("18446744073709551615")),
            ("1234567890123456789012345678.0123456789", json!("1234567890123456789012345678.0123456789")),
            ("0.1e0 + 0.2e0", json!(0.30000000000000004)),
            ("CAST(1234567.75 AS FLOAT)", json!(1234567.75)),
            ("TIMESTAMP '2024-03-10 02:30:00.123456'", json!("2024-03-10 02:30:00.123456")),
            ("JSON_UNQUOTE('\"tea\"')", json!("tea")),
            ("JSON_ARRAY(9007199254740993)", json!("[9007199254740993]")),
            ("UNHEX('deadbeef00ff')", json!("0xdeadbeef00ff")),
            ("CAST('tea' AS BINARY)", json!("0x746561")),
            (r#"CONCAT('a\\b\'', "c")"#, json!(r"a\b'c")),
            ("CONCAT(2-'1', ':a')", json!("1:a")),
        ]
    }
}

impl ServerEngine for MySql {
    const DEFAULT_PORT: u16 = 3306;
    const NOTICE: (&str, &str) =
        ("INSERT IGNORE INTO items VALUES (11, REPEAT('x', 50), 0)", "WARNING: Data truncated for column 'name'");
    const COUNT_SLEEPERS: &str =
        "SELECT count(*) FROM information_schema.processlist WHERE db = DATABASE() AND state = 'User sleep'";

    fn sleep(seconds: u32) -> String {
        format!("SLEEP({seconds}) = 0")
    }

    async fn kill_sessions(url: &str) {
        let others = "SELECT id FROM information_schema.processlist WHERE db = DATABASE() AND id <> CONNECTION_ID()";
        let mut conn = connect(url).await;
        while let Some(id) = conn.query_first::<u64, _>(others).await.unwrap() {
            // It may have ended by itself since.
            let _ = conn.query_drop(format!("KILL {id}")).await;
        }
    }
}
