//! The MCP server, as clients meet it.

use serde_json::json;

use crate::harness::{Home, Mcp, RESTOCK, has, review_id, server_url, until};

const ENDLESS: &str = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n";

#[test]
fn every_protocol_revision_gets_the_same_answer() {
    let home = Home::new();
    let wanted = r#"{"status":"ok","columns":["id"],"types":["integer"],"rows":[[1]]}"#;
    let arguments = json!({"sql": "SELECT id FROM items LIMIT 1"});
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    for version in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let mut client = Mcp::spawn(&home, &[]);
        client.request("server/discover", json!({"_meta": meta}));
        assert_eq!(client.initialize(version)["result"]["protocolVersion"], version);
        assert_eq!(client.text("query", arguments.clone()).to_lowercase(), wanted);
    }
    let mut client = Mcp::spawn(&home, &[]);
    let result =
        &client.request("tools/call", json!({"name": "query", "arguments": arguments, "_meta": meta}))["result"];
    assert_eq!(result["resultType"], "complete");
    assert_eq!(result["content"][0]["text"].as_str().unwrap().to_lowercase(), wanted);
}

#[test]
fn the_tools_are_described_briefly() {
    let listed = Mcp::start(&Home::new(), &[]).request("tools/list", json!({}));
    insta::assert_json_snapshot!(listed["result"]["tools"]);
}

#[test]
fn a_write_waits_and_its_outcome_reaches_the_agent() {
    let home = Home::new();
    let mut agent = Mcp::start(&home, &[]);
    has(&agent.call("query", json!({"sql": RESTOCK})), json!({"status": "blocked", "code": "needs_review"}));
    let pending = agent.call("execute_sql", json!({"sql": RESTOCK}));
    let id = review_id(&pending);
    assert!(pending["note"].as_str().unwrap().contains(&format!("`lazysql apply {id}`")));
    has(&agent.call("execute_sql", json!({"reviewId": id, "waitMs": 20})), json!({"status": "pending_review"}));
    has(
        &agent.call("execute_sql", json!({"reviewId": id, "sql": "DELETE FROM items"})),
        json!({"code": "invalid_argument"}),
    );

    let waiting = agent.begin("execute_sql", json!({"reviewId": id}));
    home.approve(&id).exits(0);
    has(&agent.answer(&waiting), json!({"status": "ok", "reviewId": id, "rowsAffected": 1}));
    has(&agent.call("execute_sql", json!({"reviewId": id})), json!({"status": "ok", "rowsAffected": 1}));
    assert_eq!(home.stock(), 1);
}

#[test]
fn the_same_write_joins_its_open_review() {
    let home = Home::new();
    let mut agent = Mcp::start(&home, &[]);
    let write = |n: u8| json!({"sql": "UPDATE items SET stock = ?", "params": [n]});
    let [first, twin, other] = [1, 1, 2].map(|n| agent.begin("execute_sql", write(n))).map(|call| agent.answer(&call));
    assert_eq!(review_id(&first), review_id(&twin));
    assert_ne!(review_id(&first), review_id(&other));
    assert!(format!("{first}{twin}").contains("joined"));
}

#[test]
fn an_outcome_that_was_never_fetched_comes_with_the_next_result() {
    let home = Home::new();
    let mut agent = Mcp::start(&home, &[]);
    let id = review_id(&agent.call("execute_sql", json!({"sql": RESTOCK})));
    home.run(&["proposal", "reject", &id, "--reason", "not today"]).exits(0);
    let read = json!({"sql": "SELECT 1"});
    let news = json!([{"reviewId": id, "status": "rejected", "message": "not today"}]);
    assert_eq!(agent.call("query", read.clone())["finishedReviews"], news);
    has(&agent.call("query", read), json!({"finishedReviews": null}));
}

#[test]
fn a_review_expires_while_the_agent_waits() {
    let home = Home::new().env("LAZY_SQL_REVIEW_TIMEOUT_MS", "700");
    let mut agent = Mcp::start(&home, &[]);
    let id = agent.call("execute_sql", json!({"sql": RESTOCK}))["reviewId"].clone();
    has(&agent.call("execute_sql", json!({"reviewId": id})), json!({"status": "review_timeout"}));
}

#[test]
fn a_slow_read_and_a_waiting_review_hold_up_nothing_and_end_when_cancelled() {
    let home = Home::new();
    let mut agent = Mcp::start(&home, &[]);
    let answered = agent.begin("execute_sql", json!({"sql": RESTOCK}));
    let id = review_id(&agent.answer(&answered));
    agent.notify("notifications/cancelled", json!({"requestId": answered}));
    let calls = [agent.begin("query", json!({"sql": ENDLESS})), agent.begin("execute_sql", json!({"reviewId": id}))];
    has(&agent.call("query", json!({"sql": "SELECT 7"})), json!({"rows": [[7]]}));
    assert_eq!(home.state(&id), "pending", "cancelling an answered call withdrew its review");

    calls.iter().for_each(|call| agent.notify("notifications/cancelled", json!({"requestId": call})));
    until("the review was withdrawn", || home.state(&id) == "withdrawn");
    until("the read was cancelled", || home.run(&["log", "--json"]).out.contains("the call was cancelled"));
}

#[test]
fn closing_its_input_ends_the_server_and_withdraws_its_reviews() {
    let home = Home::new();
    let mut agent = Mcp::start(&home, &[]);
    let id = review_id(&agent.call("execute_sql", json!({"sql": RESTOCK})));
    agent.begin("execute_sql", json!({"reviewId": id}));
    agent.begin("query", json!({"sql": ENDLESS}));
    agent.close();
    assert!(home.path(&format!(".lazy-sql/reviews/{id}/outcome.json")).exists());
    assert_eq!(home.state(&id), "withdrawn");
}

#[test]
fn one_dead_database_stops_neither_the_server_nor_the_other() {
    let home = Home::new();
    home.shop("[db.down]\nurl = 'postgres://u:canary7@127.0.0.1:1/d'");
    let mut agent = Mcp::start(&home, &[]);
    let listed = agent.call("list_connections", json!({}));
    assert_eq!(listed["connections"][1]["name"], "down");
    let down = agent.call("query", json!({"sql": "SELECT 1", "connection": "down"}));
    has(&down, json!({"code": "connection_failed"}));
    assert!(!format!("{listed}{down}").contains("canary7"));
    has(&agent.call("query", json!({"sql": "SELECT 1", "connection": "shop"})), json!({"rows": [[1]]}));
    has(&agent.call("query", json!({"sql": "SELECT 1"})), json!({"code": "unknown_connection"}));
}

#[test]
fn an_agent_cannot_name_a_file_or_a_url() {
    let home = Home::new();
    let mut agent = Mcp::start(&home, &[]);
    for connection in ["shop.db", "./shop.db", "sqlite:shop.db"] {
        has(
            &agent.call("query", json!({"sql": "SELECT 1", "connection": connection})),
            json!({"code": "unknown_connection"}),
        );
    }
}

#[test]
fn bad_calls_are_answered_in_plain_words() {
    let home = Home::new();
    let mut agent = Mcp::start(&home, &[]);
    let bare = agent.send("tools/call", json!({"name": "execute_sql"}));
    has(&agent.answer(&bare), json!({"code": "invalid_argument", "message": "sql is required"}));
    for (arguments, wanted) in [
        (json!({"sql": "SELECT 1", "max_rows": 1}), "did you mean maxRows?"),
        (json!({"sql": "SELECT 1", "maxRows": -1}), "whole number"),
        (json!({"sql": "SELECT 1", "waitMs": 60_000}), "55000"),
        (json!({"sql": 7}), "must be a string"),
        (json!({"sql": "SELECT ?", "params": {"a": 1}}), "JSON array"),
        (json!({"sql": "SELECT ?"}), "takes 1 parameter"),
        (json!({"sql": "SELECT * FROM absent"}), "unknown_table"),
        (json!({"reviewId": "nosuch"}), "unknown_review"),
    ] {
        let answer = agent.call("execute_sql", arguments).to_string();
        assert!(answer.contains(wanted), "{answer}");
    }
    assert_eq!(agent.request("tools/call", json!({"name": "nosuch"}))["error"]["code"], -32602);
    agent.send_line("{not json");
    assert_eq!(agent.reply(&json!(null))["error"]["code"], -32700);
    agent.send_line(
        r#"{"jsonrpc":"2.0","id":"s","method":"tools/call","params":{"name":"query","arguments":{"sql":"\ud800"}}}"#,
    );
    has(&agent.answer(&json!("s")), json!({"code": "invalid_argument"}));
    has(&agent.call("query", json!({"sql": "SELECT ?", "params": "[7]", "maxRows": "5"})), json!({"rows": [[7]]}));
}

#[test]
fn parameters_keep_every_digit_and_a_superuser_earns_one_warning() {
    let home = Home::empty().env("LAZY_SQL_URL", &server_url("LAZY_SQL_TEST_POSTGRES_URL"));
    let mut agent = Mcp::start(&home, &[]);
    for number in ["0.10000000000000000001", "123456789012345678901234567890"] {
        let call = format!(r#"{{"name":"query","arguments":{{"sql":"SELECT $1::numeric","params":[{number}]}}}}"#);
        agent.send_line(format!(r#"{{"jsonrpc":"2.0","id":"p","method":"tools/call","params":{call}}}"#));
        has(&agent.answer(&json!("p")), json!({"rows": [[number]]}));
    }
    assert_eq!(agent.close().matches("superuser").count(), 1);
}

#[test]
fn a_change_to_the_config_holds_at_the_next_call() {
    let home = Home::new();
    let mut agent = Mcp::start(&home, &[]);
    has(&agent.call("query", json!({"sql": "SELECT 1"})), json!({"status": "ok"}));
    home.shop("read_only = true");
    has(&agent.call("execute_sql", json!({"sql": RESTOCK})), json!({"status": "blocked", "code": "read_only"}));
}

#[test]
fn the_default_format_holds_for_rows_errors_and_writes() {
    let home = Home::new();
    let mut agent = Mcp::start(&home, &["--format", "toon"]);
    assert!(agent.text("query", json!({"sql": "SELECT 1 AS n"})).ends_with("rows[1]{n}:\n  1"));
    assert!(agent.text("query", json!({})).starts_with("status: error\n"));
    assert!(agent.text("execute_sql", json!({"sql": RESTOCK})).starts_with("status: pending_review\n"));
    assert_eq!(agent.text("query", json!({"sql": "SELECT 1 AS n", "format": "csv"})), "n\n1\n");
}
