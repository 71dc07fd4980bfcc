//! `--tools crud`, `--sqlite-root`, exports, and the commands that read one table.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::harness::{Home, Mcp, RESTOCK, has, review_id};

const ENDLESS_ROWS: &str = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n";

#[test]
fn the_crud_tools_that_write_are_listed_only_where_they_could() {
    let home = Home::new();
    assert!(!Mcp::start(&home, &[]).tool_names().contains(&"head".to_owned()));
    let mut agent = Mcp::start(&home, &["--tools", "crud"]);
    assert!(agent.tool_names().ends_with(&["head", "count", "insert", "update", "delete"].map(String::from)));
    home.shop("read_only = true");
    assert!(agent.tool_names().ends_with(&["head", "count"].map(String::from)));
    has(&agent.call("delete", json!({"table": "items", "where": "id = 1"})), json!({"code": "read_only"}));
}

#[test]
fn a_crud_write_is_reviewed_like_any_other() {
    let home = Home::new();
    let mut agent = Mcp::start(&home, &["--tools", "crud"]);
    has(&agent.call("update", json!({"table": "items", "set": {"stock": 1}})), json!({"message": "where is required"}));
    let id = review_id(&agent.call("insert", json!({"table": "items", "rows": [{"name": "oil"}, {"name": "jam"}]})));
    has(&agent.call("count", json!({"table": "items"})), json!({"rows": [[3]]}));
    home.approve(&id).exits(0);
    has(&agent.call("execute_sql", json!({"reviewId": id})), json!({"rowsAffected": 2, "rows": [[4], [5]]}));
    has(&agent.call("count", json!({"table": "items", "where": "id > ?", "whereParams": [3]})), json!({"rows": [[2]]}));
    has(&agent.call("head", json!({"table": "items", "limit": 1})), json!({"rows": [[1, "tea", 0]]}));
}

#[test]
fn a_sqlite_root_offers_its_files_read_only_and_nothing_outside() {
    let home = Home::new();
    let inside = home.write("root/sub/a.db", std::fs::read(home.path("shop.db")).unwrap());
    home.write("root-twin/b.db", "");
    symlink(home.path("shop.db"), home.path("root/out.db")).unwrap();
    symlink(home.path(""), home.path("root/up")).unwrap();
    home.config("");
    let mut agent = Mcp::start(&home, &["--sqlite-root", "root"]);
    let listed = agent.call("list_connections", json!({}))["connections"].take();
    assert_eq!((listed.as_array().unwrap().len(), &listed[0]["name"]), (1, &json!("sub/a.db")));
    for name in ["sub/a.db", "./sub/../sub/a.db", inside.to_str().unwrap()] {
        has(
            &agent.call("query", json!({"connection": name, "sql": "SELECT count(*) FROM items"})),
            json!({"rows": [[3]]}),
        );
        has(&agent.call("execute_sql", json!({"connection": name, "sql": RESTOCK})), json!({"code": "read_only"}));
    }
    let outside = home.path("shop.db");
    let refusals = ["../shop.db", "out.db", "up/shop.db", "../root-twin/b.db", outside.to_str().unwrap(), "../none.db"]
        .map(|name| agent.call("query", json!({"connection": name, "sql": "SELECT 1"})));
    assert!(
        refusals
            .iter()
            .all(|refusal| refusal["code"] == "unknown_connection" && refusal["message"] == refusals[0]["message"])
    );
    home.run(&["mcp", "--sqlite-root", "nowhere"]).exits(2).says("not a folder");
}

#[test]
fn an_export_keeps_numbers_and_disarms_formulas() {
    let home = Home::new();
    let ran = home.run(&[
        "query",
        "shop",
        "SELECT -1.5 AS \"=a\", '-2+3' AS b, NULL AS c, '' AS d",
        "--format",
        "csv",
        "--all",
    ]);
    assert_eq!((ran.code, &*ran.out, &*ran.err), (0, "'=a,b,c,d\n-1.5,'-2+3,,\"\"\n", ""));
    has(home.log().last().unwrap(), json!({"status": "ok", "rowCount": 1}));
    home.run(&["query", "shop", RESTOCK, "--all"]).exits(3);
    home.run(&["query", "shop", "SELECT 1", "--all", "--format", "table"]).exits(2).says("export as csv");
}

#[test]
fn an_export_ends_quietly_on_a_closed_pipe() {
    let home = Home::new();
    let mut child = home.command(&["query", "shop", ENDLESS_ROWS, "--all"]).spawn().unwrap();
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().nth(20_000).unwrap().unwrap(), "20000");
    let ended = child.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), &*ended.stderr), (Some(0), &b""[..]));
}

#[test]
fn an_export_that_fails_halfway_says_so_and_is_no_whole_document() {
    let sql = format!("SELECT abs(-9223372036854775807 - (i = 9000)) FROM ({ENDLESS_ROWS})");
    let ran = Home::new().run(&["query", "shop", &sql, "--all", "--json"]).exits(1).says("The export is incomplete");
    assert!(ran.out.starts_with("{\"status\"") && serde_json::from_str::<serde_json::Value>(&ran.out).is_err());
}

#[test]
fn head_count_and_completions_work_from_the_shell() {
    let home = Home::new();
    assert_eq!(home.run(&["head", "shop", "items", "-n", "1", "--format", "tsv"]).out, "id\tname\tstock\n1\ttea\t0\n");
    has(&home.json(&["count", "shop", "items", "--where", "id > ?", "--params", "[1]"]), json!({"rows": [[2]]}));
    home.run(&["completions", "bash"]).exits(0).says("--max-rows");
}
