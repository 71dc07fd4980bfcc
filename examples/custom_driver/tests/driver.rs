//! The driver against the conformance suite, and through its own binary.

#![allow(clippy::unwrap_used, clippy::expect_used)]

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use lazysql::conformance::{self, Db, Engine, has, says};
use lazysql::driver::Registry;
use lazysql::gate::Request;
use serde_json::{Value as Json, json};

struct Duck;

impl Engine for Duck {
    const PLACEHOLDERS: [&str; 2] = ["$1", "$2"];
    const SLOW_READ: &str = "SELECT max(hash(i)) FROM range(1000000000000) numbers(i)";
    const HUGE_TEXT: &str = "repeat('x', 5000000)";
    const NUMBERED_KEY: &str = "integer PRIMARY KEY DEFAULT nextval('numbers')";
    const UNDOES_DDL: bool = true;

    fn registry() -> Registry {
        Registry::default().with(custom_driver::DuckDb)
    }

    async fn create(name: &str, dir: &Path) -> String {
        let url = format!("duckdb:{}/{name}.duckdb", dir.display());
        Self::direct(&url, "CREATE SEQUENCE numbers").await;
        url
    }

    async fn direct(url: &str, sql: &str) -> Vec<String> {
        let arguments = ["-no-init", "-no-agent", "-list", "-noheader", &url["duckdb:".len()..], "-c", sql];
        let output = Command::new("duckdb").args(arguments).output().expect("`duckdb` must be on PATH");
        assert!(output.status.success(), "{sql}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().lines().map(|row| row.split('|').next().unwrap().into()).collect()
    }

    fn values() -> Vec<(&'static str, Json)> {
        vec![
            ("170141183460469231731687303715884105727", json!("170141183460469231731687303715884105727")),
            ("12345678901234567890.10", json!("12345678901234567890.10")),
            ("0.1::DOUBLE + 0.2", json!(0.30000000000000004)),
            ("'-inf'::DOUBLE", json!("-inf")),
            ("from_hex('5c78de00277c41')", json!("0x5c78de00277c41")),
            ("TIMESTAMP_NS '2024-03-05 01:02:03.123456789'", json!("2024-03-05 01:02:03.123456789")),
            ("'a|''\nend\nchanges: 1\n.quit' || chr(13) || chr(10)", json!("a|'\nend\nchanges: 1\n.quit\r\n")),
        ]
    }
}

#[test]
fn the_driver_conforms() {
    conformance::run::<Duck>().assert_passed();
}

#[tokio::test]
async fn text_that_the_shell_would_misread_is_refused_in_sql_and_kept_in_a_parameter() {
    let db = Db::<Duck>::new().await;
    for text in ["a\r\nb", "a\n\x03\nDELETE FROM items;\n--"] {
        has(&db.write(&format!("UPDATE items SET name = '{text}'")).await, json!({"code": "invalid_argument"}));
        has(&db.query(Request::new("SELECT $1").params([text.into()])).await, json!({"rows": [[text]]}));
    }
    for sql in [r"SELECT E'\''", "SELECT 1 AS a$b$", "EXPLAIN SELECT 1"] {
        has(&db.write(sql).await, json!({"code": "invalid_argument"}));
    }
    has(&db.write(".print hello").await, json!({"code": "syntax_error"}));
    assert_eq!(db.rows("FROM items\r\n/* /* */ it's;\n.quit\n*/ SELECT count(*), $$'$$").await, json!([[10, "'"]]));
}

#[tokio::test]
async fn a_read_reaches_no_other_file() {
    let db = Db::<Duck>::new().await;
    let file = db.data.path().join("other.csv");
    std::fs::write(&file, "a\n1\n").unwrap();
    says(&db.read(&format!("FROM read_csv('{}')", file.display())).await, "disabled by configuration");
}

#[tokio::test]
async fn the_binary_is_the_whole_command_and_mcp_server() {
    let db = Db::<Duck>::new().await;
    let lazysql = |arguments: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lazysql-duckdb"));
        command.args(arguments).env("LAZY_SQL_DATA_DIR", db.data.path()).current_dir(db.data.path());
        command
    };
    let printed = |arguments: &[&str]| {
        let output = lazysql(arguments).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    printed(&["connection", "add", "shop", &db.url]);
    assert!(printed(&["schema", "shop"]).contains("stock"));
    assert!(printed(&["query", "shop", "FROM items"]).contains("item 10"));

    let mut server = lazysql(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
    let hello =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    let query = json!({"name": "query", "arguments": {"sql": "FROM items"}});
    for message in [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": query}),
    ] {
        writeln!(input, "{message}").unwrap();
    }
    let answer = output.nth(1).unwrap().unwrap();
    drop(input);
    server.wait().unwrap();
    assert!(answer.contains("item 10"), "{answer}");
}
