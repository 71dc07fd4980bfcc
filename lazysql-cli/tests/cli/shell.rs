//! `demo`, `query` and `classify`.

use serde_json::json;

use crate::harness::{Home, RESTOCK, Terminal, has};

#[test]
fn the_demo_leaves_its_review_pending_without_a_terminal() {
    let home = Home::empty();
    let ran = home.run(&["demo"]).exits(0).says("North Cycles").says("blocked");
    let id = home.json(&["proposal", "list"])[0]["reviewId"].as_str().unwrap().to_owned();
    ran.says(&format!("lazysql apply {id}"));
    home.approve(&id).exits(0).says("rowsAffected: 2");
}

#[test]
fn the_demo_asks_at_a_terminal_and_can_be_run_again() {
    let home = Home::empty();
    for _ in 0..2 {
        let mut terminal = Terminal::run(&home, &["demo"]);
        terminal.answer("[y/N]", "y");
        terminal.finish().exits(0).says("rowsAffected: 2");
    }
}

#[test]
fn the_exit_status_tells_failure_from_usage_and_refusal() {
    let home = Home::new();
    for (arguments, exit, code) in [
        (["shop", "SELECT * FROM absent"], 1, "unknown_table"),
        (["shop", "SELECT 'open"], 1, "syntax_error"),
        (["shop", ".tables"], 1, "syntax_error"),
        (["typo.db", "SELECT 1"], 1, "connection_failed"),
        (["nosuch", "SELECT 1"], 2, "unknown_connection"),
        (["shop", "--jsno"], 2, "invalid_argument"),
        (["shop", "--max-rows=many"], 2, "invalid_argument"),
        (["shop", RESTOCK], 3, "needs_review"),
        (["shop", "BEGIN"], 3, "forbidden"),
    ] {
        let ran = home.run(&[&["query", "--json"], &arguments[..]].concat()).exits(exit);
        assert_eq!(ran.json()["code"], code, "{ran:?}");
    }
    assert!(!home.path("typo.db").exists());
}

#[test]
fn sql_comes_from_anywhere_as_editors_save_it() {
    let home = Home::new();
    let sql = "-- a note\r\nSELECT 'é' AS n;\r\n\r\n";
    home.write("bom.sql", format!("\u{feff}{sql}"));
    home.write("wide.sql", format!("\u{feff}{sql}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    for source in [&[sql][..], &["--sql", sql], &["-f", "bom.sql"], &["-f", "wide.sql"], &["-"], &[]] {
        let ran = home.pipe(&[&["query", "shop", "--json"], source].concat(), sql.as_bytes());
        has(&ran.exits(0).json(), json!({"rows": [["é"]]}));
    }
    home.write("latin.sql", b"SELECT 1,\n'\xe9'");
    home.run(&["query", "shop", "-f", "latin.sql"]).exits(2).says("save it as UTF-8").says("line: 2");
    home.run(&["query", "shop", "-f", "/dev/zero"]).exits(3).says("8 MiB");
}

#[test]
fn rows_stand_alone_on_standard_output() {
    let ran = Home::new().run(&["query", "shop", "SELECT id FROM items", "--format=csv", "--max-rows=1", "--offset=1"]);
    assert_eq!(ran.exits(0).says("offset 2").out, "id\n2\n");
}

#[test]
fn classify_exits_with_0_whatever_the_effect() {
    let home = Home::empty();
    for (dialect, sql, effect) in [
        ("postgres", "SELECT $q$a;b$q$", "read"),
        ("mssql", "SELECT 1DELETE FROM t", "write"),
        ("mysql", "SELECT LOAD_FILE('x')", "forbidden"),
    ] {
        has(&home.json(&["classify", "--dialect", dialect, sql]), json!({"effect": effect}));
        assert!(home.run(&["classify", "--dialect", dialect, sql]).exits(0).out.starts_with(effect));
    }
    home.run(&["classify", "--dialect", "oracle", "SELECT 1"]).exits(2).says("mssql, mysql, postgres, sqlite");
    assert!(!home.path(".lazy-sql").exists());
}

#[test]
fn a_dialect_is_also_named_by_its_url_schemes() {
    let home = Home::empty();
    has(&home.json(&["classify", "--dialect", "MariaDB", "SELECT 1 # ; DROP TABLE t"]), json!({"effect": "read"}));
    has(&home.json(&["classify", "--dialect", "postgresql", "SELECT 1 # 2; DROP TABLE t"]), json!({"effect": "write"}));
}
