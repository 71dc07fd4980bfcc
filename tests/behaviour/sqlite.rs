//! The suite on SQLite, and the checks that only it needs.

mod files;
mod impact;
mod lint;
mod reading;
mod writing;

use std::path::Path;

use rusqlite::Connection;
use rusqlite::fallible_iterator::FallibleIterator;
use rusqlite::types::Value;
use serde_json::{Value as Json, json};

use crate::harness::{self, Engine};

pub struct Sqlite;

type Db = harness::Db<Sqlite>;

crate::suite!(Sqlite);

fn file(url: &str) -> &str {
    url.trim_start_matches("sqlite:")
}

impl Engine for Sqlite {
    const PLACEHOLDERS: [&str; 2] = ["?1", "?2"];
    const SLOW_READ: &str = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n";
    const HUGE_TEXT: &str = "hex(zeroblob(2500000))";
    const NUMBERED_KEY: &str = "INTEGER PRIMARY KEY";
    const UNDOES_DDL: bool = true;

    fn registry() -> lazysql::driver::Registry {
        lazysql::drivers::registry()
    }

    async fn create(name: &str, dir: &Path) -> String {
        let path = dir.join(format!("{name}.db"));
        std::fs::write(&path, "").unwrap();
        format!("sqlite:{}", path.display())
    }

    async fn direct(url: &str, sql: &str) -> Vec<String> {
        let connection = Connection::open(file(url)).unwrap();
        let (mut batch, mut cells) = (rusqlite::Batch::new(&connection, sql), Vec::new());
        while let Some(mut statement) = batch.next().unwrap() {
            cells.extend(statement.query_map([], |row| row.get(0)).unwrap().map(|cell| match cell.unwrap() {
                Value::Integer(n) => n.to_string(),
                Value::Text(text) => text,
                other => format!("{other:?}"),
            }));
        }
        cells
    }

    fn values() -> Vec<(&'static str, Json)> {
        vec![
            ("-9223372036854775808", json!("-9223372036854775808")),
            ("0.1 + 0.2", json!(0.30000000000000004)),
            ("9e999", json!("Inf")),
            ("-9e999", json!("-Inf")),
            ("x'deadbeef00ff'", json!("0xdeadbeef00ff")),
            ("x''", json!("0x")),
            ("CAST(x'61ff' AS TEXT)", json!("0x61ff")),
            ("'a' || char(0) || 'b'", json!("a\0b")),
            (r"'C:\'", json!(r"C:\")),
            (r#"json('{"id":9007199254740993}')"#, json!(r#"{"id":9007199254740993}"#)),
            ("'2024-03-05 01:02:03.456789'", json!("2024-03-05 01:02:03.456789")),
        ]
    }
}
