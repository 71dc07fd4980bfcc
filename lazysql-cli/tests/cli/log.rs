//! The audit log.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::harness::{Home, Mcp, RESTOCK, has, review_id};

#[test]
fn every_step_is_logged_with_the_exact_payload() {
    let home = Home::new();
    let mut agent = Mcp::start(&home, &[]);
    let read = agent.text("query", json!({"sql": "SELECT name FROM items WHERE id = ?", "params": [2]}));
    agent.call("query", json!({"sql": "ATTACH 'x' AS x"}));
    let id = review_id(&agent.call("execute_sql", json!({"sql": RESTOCK, "purpose": "restock"})));
    home.approve(&id).exits(0);
    let outcome = agent.text("execute_sql", json!({"reviewId": id}));
    home.run(&["proposal", "reject", &home.propose("DELETE FROM items"), "--reason", "no"]).exits(0);

    let log = home.log();
    let steps: Vec<_> =
        log.iter().map(|e| [&e["source"], &e["event"], &e["status"]].map(|f| f.as_str().unwrap()).join(" ")).collect();
    insta::assert_snapshot!(steps.join("\n"));
    has(&log[0], json!({"payload": read, "params": [2], "connection": "shop", "client": "tester"}));
    assert!(log[0]["durationMs"].is_number());
    has(&log[5], json!({"sql": RESTOCK, "purpose": "restock", "reviewId": id}));
    has(&log[7], json!({"payload": outcome}));
}

#[test]
fn the_log_is_filtered_by_date_status_and_connection() {
    let home = Home::new();
    home.run(&["query", "shop", "SELECT 1"]);
    home.run(&["query", "shop", "SELECT nope"]).exits(1);
    home.run(&["query", "shop.db", "SELECT 3"]);
    let sql = |filter: &[&str]| -> Vec<_> {
        home.json(&[&["log"], filter].concat()).as_array().unwrap().iter().map(|event| event["sql"].clone()).collect()
    };
    assert_eq!(sql(&["--status", "ok", "--connection", "shop"]), ["SELECT 1"]);
    assert_eq!(sql(&["--status", "error", "--date", &home.log()[1]["time"].as_str().unwrap()[..10]]), ["SELECT nope"]);
    assert_eq!(sql(&["--limit", "1"]), ["SELECT 3"]);
    assert!(sql(&["--date", "2020-01-01"]).is_empty());
    home.run(&["log", "--date", "1/2/2027"]).exits(2).says("YYYY-MM-DD");
    home.run(&["log", "--status", "fine"]).exits(2).says("pending_review");
}

#[test]
fn a_connection_can_keep_its_rows_out_of_the_log() {
    let home = Home::new();
    home.shop("log_results = false");
    home.run(&["query", "shop", "SELECT name FROM items"]).says("rice");
    home.approve(&home.propose("UPDATE items SET stock = 1 RETURNING name")).says("rice");
    let log = home.log();
    has(&log[0], json!({"rowCount": 3, "payload": null}));
    assert!(!json!(log).to_string().contains("rice"));
}

#[test]
fn no_credential_reaches_the_log_or_the_screen() {
    let home = Home::empty();
    let server = "postgres://u:canary7@127.0.0.1:1/d";
    for arguments in [
        vec!["query", "nosuch://u:canary7@localhost/d", "SELECT 1"],
        vec!["query", "u:canary7@localhost/d", "SELECT 1"],
        vec!["query", server, "SELECT 1"],
        vec!["query", server, "ALTER ROLE app PASSWORD 'canary7'"],
        vec!["query", "nosuch", "CREATE USER a IDENTIFIED BY 'canary7'"],
        vec!["query", "nosuch", server],
        vec!["list", server],
        vec!["mcp", "--url", "nosuch://u:canary7@localhost/d"],
    ] {
        let ran = home.run(&arguments);
        assert!(ran.code > 0 && !format!("{ran:?}{}", home.stored_text()).contains("canary7"), "{ran:?}");
    }
}

#[test]
fn processes_that_log_at_once_lose_no_line() {
    let home = Home::new();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let mut agent = Mcp::start(&home, &[]);
                let sql = "SELECT hex(zeroblob(900)) FROM items a, items b";
                let calls: Vec<_> = (0..30).map(|_| agent.begin("query", json!({"sql": sql}))).collect();
                calls.iter().for_each(|call| has(&agent.answer(call), json!({"status": "ok"})));
            });
        }
    });
    assert_eq!(home.log().len(), 120);
}

#[test]
fn what_is_stored_is_private() {
    let home = Home::empty();
    home.run(&["demo"]).exits(0);
    let mut paths = vec![home.path(".lazy-sql")];
    while let Some(path) = paths.pop() {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
        paths.extend(std::fs::read_dir(&path).into_iter().flatten().map(|entry| entry.unwrap().path()));
    }
}
