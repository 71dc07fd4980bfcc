//! Reviews, as the human at the terminal meets them.

use serde_json::json;

use crate::harness::{Home, Mcp, RESTOCK, Terminal, has, review_id, server_url, until};

#[test]
fn the_review_shows_what_will_run_and_its_dangers() {
    let home = Home::new();
    let sql =
        "-- tidy up\nUPDATE items SET name = ?;\nDELETE FROM items WHERE 1 = 1;\nDROP TABLE items; VACUUM; -- done";
    let id = review_id(&home.json(&["propose", "shop", sql, "--params", r#"["it's"]"#, "--note", "Start\nover"]));
    let shown = Terminal::run(&home, &["apply", &id]).expect("[y/N]");
    let shown = shown.replace(&id, "ID").replace(home.path("").to_str().unwrap().trim_end_matches('/'), "HOME");
    insta::assert_snapshot!(shown.lines().filter(|line| !line.contains("Expires")).collect::<Vec<_>>().join("\n"));
}

#[test]
fn an_approved_write_runs_once() {
    let home = Home::new();
    let id = home.propose(RESTOCK);
    assert_eq!((home.state(&id).as_str(), home.stock()), ("pending", 0));
    home.approve(&id).exits(0).says("rowsAffected: 1");
    Terminal::run(&home, &["apply", &id]).finish().exits(3).says("already applied");
    home.run(&["proposal", "reject", &id]).exits(3);
    assert_eq!((home.state(&id).as_str(), home.stock()), ("applied", 1));
}

#[test]
fn only_a_yes_at_a_terminal_approves() {
    let home = Home::new();
    let id = home.propose(RESTOCK);
    home.pipe(&["apply", &id], b"y\n").exits(3).says("human at a terminal");
    home.run(&["apply", &id, "--yes"]).exits(2);
    for keys in ["\n", "n\n", "yep\nno\n", "\x04", "\x03"] {
        let mut terminal = Terminal::run(&home, &["apply", &id]);
        terminal.expect("[y/N]");
        terminal.press(keys);
        terminal.finish().exits(3);
    }
    assert_eq!((home.state(&id).as_str(), home.stock()), ("pending", 0));
}

#[test]
fn hidden_characters_never_reach_the_terminal() {
    let home = Home::new();
    let sql = "UPDATE items SET name = '\x1b[2J\u{202e}' || ? /* \r\u{9b} */ WHERE id = 1";
    let id = review_id(&home.json(&["propose", "shop", sql, "--params", "[\"\u{200b}\"]", "--note", "\x1b]0;x\x07"]));
    let screens = [
        vec!["apply", &id],
        vec!["proposal", "show", &id],
        vec!["proposal", "list"],
        vec!["log"],
        vec!["log", "--json"],
    ];
    for arguments in screens {
        let mut terminal = Terminal::run(&home, &arguments);
        terminal.press("n\n");
        let screen = terminal.finish().says("<U+202E>").out;
        assert!(!screen.contains(['\x1b', '\r', '\x07', '\u{9b}', '\u{202e}', '\u{200b}']), "{screen:?}");
    }
}

#[test]
fn an_edit_is_analysed_again_and_both_texts_are_kept() {
    let home = Home::new().env("EDITOR", "cp next.sql");
    let mut agent = Mcp::start(&home, &[]);
    let id = review_id(&agent.call("execute_sql", json!({"sql": RESTOCK})));
    let mut terminal = Terminal::run(&home, &["apply", &id]);

    home.write("next.sql", "ATTACH 'other.db' AS other");
    terminal.answer("[y/N]", "e");
    terminal.expect("Your edit was not taken");
    let edited = "UPDATE items SET stock = 5 RETURNING id";
    home.write("next.sql", format!("{edited}\n"));
    terminal.answer("[y/N]", "e");
    assert!(terminal.answer("[y/N]", "y").contains("WHERE"), "the edit's own warning is missing");
    terminal.finish().exits(0);

    let outcome = agent.call("execute_sql", json!({"reviewId": id}));
    has(&outcome, json!({"status": "ok", "originalSql": RESTOCK, "executedSql": edited, "rows": [[1], [2], [3]]}));
    let intent = home.log().into_iter().find(|event| event["event"] == "intent").unwrap();
    has(&intent, json!({"originalSql": RESTOCK, "sql": edited}));
    assert_eq!(home.stock(), 15);
}

#[test]
fn what_was_shown_runs_even_if_the_stored_request_changes() {
    let home = Home::new();
    let id = home.propose(RESTOCK);
    let mut terminal = Terminal::run(&home, &["apply", &id]);
    terminal.expect("[y/N]");
    let request = format!(".lazy-sql/reviews/{id}/request.json");
    home.write(&request, std::fs::read_to_string(home.path(&request)).unwrap().replace("stock + 1", "stock + 9"));
    terminal.press("y\n");
    terminal.finish().exits(0);
    assert_eq!(home.stock(), 1);
}

#[test]
fn restrictions_are_checked_again_at_the_moment_of_approval() {
    let home = Home::new();
    let id = home.propose(RESTOCK);
    for (change, refusal) in [("read_only = true", "read-only"), ("enabled = false", "disabled")] {
        home.shop("");
        let mut terminal = Terminal::run(&home, &["apply", &id]);
        terminal.expect("[y/N]");
        home.shop(change);
        terminal.press("y\n");
        terminal.finish().exits(3).says(refusal);
    }
    std::fs::copy(home.path("shop.db"), home.path("other.db")).unwrap();
    home.config(&format!("[db.shop]\nurl = '{}'", home.path("other.db").display()));
    Terminal::run(&home, &["apply", &id]).finish().exits(3).says("no longer names");
    assert_eq!((home.state(&id).as_str(), home.stock()), ("pending", 0));
}

#[test]
fn a_repeat_of_a_write_just_applied_is_flagged() {
    let home = Home::new();
    let (first, second) = (home.propose(RESTOCK), home.propose(RESTOCK));
    assert!(!home.approve(&first).out.contains("repeats"));
    home.approve(&second).says(&format!("repeats review {first}"));
}

#[test]
fn a_review_that_has_expired_cannot_be_approved() {
    let home = Home::new().env("LAZY_SQL_REVIEW_TIMEOUT_MS", "1");
    let id = home.propose(RESTOCK);
    home.run(&["proposal", "show", &id, "--wait"]).exits(3).says("expired");
    Terminal::run(&home, &["apply", &id]).finish().exits(3).says("already expired");
    assert_eq!(home.json(&["log", "--status", "review_timeout"])[0]["sql"], RESTOCK);
}

#[test]
fn watching_presents_each_review_and_makes_the_agent_wait() {
    let home = Home::new();
    let mut terminal = Terminal::run(&home, &["apply", "--watch"]);
    terminal.answer("Waiting for reviews", "y");
    let mut agent = Mcp::start(&home, &[]);

    let call = agent.begin("execute_sql", json!({"sql": "DELETE FROM items"}));
    terminal.answer("[y/N]", "r");
    terminal.answer("Reason", "too broad");
    has(&agent.answer(&call), json!({"status": "rejected", "reason": "too broad"}));

    let call = agent.begin("execute_sql", json!({"sql": "DROP TABLE items"}));
    terminal.expect("[y/N]");
    agent.notify("notifications/cancelled", json!({"requestId": call}));
    terminal.expect("already withdrawn");
    terminal.answer("Waiting for reviews", "y");

    let call = agent.begin("execute_sql", json!({"sql": RESTOCK}));
    terminal.expect("[y/N]");
    assert_eq!(home.stock(), 0, "a key pressed earlier approved it");
    terminal.press("y\n");
    has(&agent.answer(&call), json!({"status": "ok", "rowsAffected": 1}));
    terminal.expect("Waiting for reviews");
    terminal.press("\x03");
    terminal.finish().exits(0);
}

#[test]
fn an_interrupt_cancels_a_running_write_and_nothing_stays() {
    let home = Home::new();
    let endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n";
    let id = home.propose(&format!("{RESTOCK}; UPDATE items SET stock = ({endless})"));
    let mut terminal = Terminal::run(&home, &["apply", &id]);
    terminal.answer("[y/N]", "y");
    until("the write ran", || home.state(&id) == "running");
    terminal.press("\x03");
    terminal.finish().exits(1).says("cancelled").says("Nothing was changed");
    assert_eq!((home.state(&id).as_str(), home.stock()), ("failed", 0));
}

#[test]
fn the_applier_asks_for_a_password_that_it_lacks_and_warns_of_a_superuser() {
    let mut url: url::Url = server_url("LAZY_SQL_TEST_POSTGRES_URL").parse().unwrap();
    let password = url.password().unwrap_or("canary7").to_owned();
    url.set_password(Some(&password)).unwrap();
    let home = Home::empty();
    let id = review_id(&home.json(&["propose", url.as_str(), "CREATE TEMP TABLE scratch (n int)"]));

    let mut terminal = Terminal::run(&home, &["apply", &id]);
    terminal.answer("Password for", "");
    terminal.finish().exits(3).says("secret_needed");
    assert_eq!(home.state(&id), "pending");

    let mut terminal = Terminal::run(&home, &["apply", &id]);
    terminal.answer("Password for", &password);
    assert_eq!(terminal.answer("[y/N]", "y").matches("superuser").count(), 1);
    terminal.finish().exits(0);
    assert!(!home.stored_text().contains("canary7"));
}
