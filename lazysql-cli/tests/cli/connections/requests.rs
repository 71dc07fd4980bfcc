//! `open_db_config`, and the human who answers it.

use serde_json::json;

use super::{Listener, config};
use crate::harness::{Home, Mcp, RESTOCK, Terminal, has};

const TOOL: &str = "open_db_config";

#[test]
fn a_connection_is_added_only_by_a_human_and_gets_no_stored_secret() {
    let (home, server) = (Home::new().env("PGPASSWORD", "canary"), Listener::start());
    home.write(".pgpass", "*:*:*:*:canary");
    let (mut mcp, before) = (Mcp::start(&home, &[]), config(&home));
    let wish = json!({"reason": "needed\x1b[2K", "add": "new", "url": server.url()});
    let asked = mcp.call(TOOL, wish.clone());
    let id = asked["requestId"].as_str().unwrap();
    has(&mcp.call(TOOL, wish.clone()), json!({"status": "pending_review", "requestId": id}));
    home.pipe(&["apply", id], b"y\n").exits(3);
    assert_eq!(config(&home), before);

    let mut terminal = Terminal::run(&home, &["apply", id]);
    let shown = terminal.answer("[y/N]", "y");
    assert!(shown.contains(&server.url()) && shown.contains("needed<U+001B>"), "{shown}");
    terminal.answer("Password", "");
    terminal.finish().exits(0);
    has(&mcp.call(TOOL, wish), json!({"status": "ok"}));
    has(&home.json(&["list"])[1], json!({"name": "new", "readOnly": true}));
    assert_eq!(server.gets(&home, "new"), None);
    assert!(
        home.log().iter().any(|event| event["event"] == "config" && event["status"] == "ok" && event["reviewId"] == id)
    );
}

#[test]
fn a_request_carries_nothing_that_could_lead_to_a_secret() {
    let home = Home::new().env("PW", "x");
    let mut mcp = Mcp::start(&home, &[]);
    for url in [
        "postgres://u:canary@h/d",
        "postgres://u:${PW}@h/d",
        "postgres://h/d?password=canary",
        "postgres://h/d?service=prod",
        "postgres://h/d?sslmode=require&passfile=/x",
        "postgres://h/d?sslcert=a&sslkey=a",
        "service=prod host=h",
        "u:canary@tcp(h)/d",
    ] {
        let text = mcp.text(TOOL, json!({"reason": "r", "add": "new", "url": url}));
        assert!(text.contains("no password") && !text.contains("canary"), "{text}");
    }
    assert!(mcp.text(TOOL, json!({"reason": "r", "add": "shop", "url": "mysql://h/d"})).contains("is taken"));
    assert!(!home.stored_text().contains("canary") && !home.path(".lazy-sql/requests").exists());
}

#[test]
fn a_watcher_decides_requests_and_a_second_name_is_no_way_around_read_only() {
    let home = Home::new();
    home.shop("read_only = true");
    let (mut mcp, mut terminal) = (Mcp::start(&home, &[]), Terminal::run(&home, &["apply", "--watch"]));
    let removal = json!({"reason": "r", "remove": "shop"});
    for (wish, answer, said, status) in [
        (json!({"reason": "r", "add": "twin", "url": "shop.db"}), "w", "Added twin", "ok"),
        (removal.clone(), "r", "Rejected", "rejected"),
        (removal, "y", "Removed shop", "ok"),
    ] {
        has(&mcp.call(TOOL, wish.clone()), json!({"status": "pending_review"}));
        terminal.answer("[y/N]", answer);
        terminal.expect(said);
        has(&mcp.call(TOOL, wish), json!({"status": status}));
    }
    home.run(&["propose", "twin", RESTOCK]).exits(3).says("read-only");
}
