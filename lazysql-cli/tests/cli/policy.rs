//! Rules in the config, the typed name and grants.

use serde_json::json;

use crate::harness::{Home, Mcp, RESTOCK, Terminal, has, review_id};

const ALLOW: &str = "policy.allow = [{ statements = ['update'], tables = ['items'] }]\n";
const DENY: &str = "policy.deny = [{ statements = ['delete'] }]\n";
const DELETE: &str = "DELETE FROM items WHERE id = 2";

#[test]
fn restrictions_follow_the_target_and_allow_rules_do_not() {
    let home = Home::new();
    home.shop(&format!("{ALLOW}{DENY}"));
    home.run(&["propose", "shop", RESTOCK]).exits(0).says("Approved by the policy of `shop`");
    assert!(home.log().iter().any(|event| event["event"] == "intent" && event["decidedBy"] == "policy"));
    review_id(&home.json(&["propose", "shop.db", RESTOCK]));
    home.run(&["propose", "shop.db", DELETE]).exits(3).says("it denies delete");
    assert_eq!(home.stock(), 1);
}

#[test]
fn a_project_file_or_an_import_can_only_tighten() {
    let home = Home::new();
    home.write(".lazy-sql.toml", format!("[db.shop]\n{ALLOW}{DENY}"));
    home.propose(RESTOCK);
    home.run(&["propose", "shop", DELETE]).exits(3).says("it denies delete");

    let other = Home::new();
    other.shop(&format!("{ALLOW}{DENY}"));
    let (importer, exported) = (Home::empty(), other.run(&["connection", "export"]).exits(0).out);
    importer.write("theirs.json", exported);
    importer.run(&["connection", "import", "theirs.json"]).exits(0).says("allow rules");
    importer.propose(RESTOCK);
    importer.run(&["propose", "shop", DELETE]).exits(3);
}

#[test]
fn a_rule_added_meanwhile_holds_at_approval() {
    let home = Home::new();
    let mut terminal = Terminal::run(&home, &["apply", &home.propose(DELETE)]);
    terminal.expect("[y/N]");
    home.shop(DENY);
    terminal.press("y\n");
    terminal.finish().exits(3).says("it denies delete");
}

#[test]
fn a_mistaken_rule_is_an_error_and_never_ignored() {
    let home = Home::new();
    for (toml, cause) in [
        ("policy.dney = []", "did you mean `deny`?"),
        ("policy.deny = ['drop']", "must be a list of rules"),
        ("policy.deny = [{ table = ['a'] }]", "did you mean `tables`?"),
        ("policy.deny = [{ tables = [] }]", "one or more"),
        ("policy.deny = [{ tables = ['a, b'] }]", "not a table's name"),
        ("policy.deny = [{ statements = ['remove'] }]", "use insert, update, delete, truncate"),
        ("policy.allow = [{ statements = ['insert'] }]", "must be narrow"),
        ("policy.allow = [{ statements = ['drop'], tables = ['a'] }]", "use insert, update, delete;"),
        ("policy.max_affected_rows = '5'", "a whole number"),
    ] {
        home.shop(toml);
        home.run(&["propose", "shop", RESTOCK]).exits(2).says("line 3").says(cause);
    }
}

#[test]
fn a_destructive_write_to_production_needs_its_name() {
    let home = Home::new();
    home.shop("environment = 'prod'");
    let id = home.propose(DELETE);
    let mut terminal = Terminal::run(&home, &["apply", &id]);
    terminal.answer("[y/N]", "y");
    terminal.answer("Type shop to run it", "y");
    terminal.expect("That is not the name");
    assert_eq!(home.state(&id), "pending");
    terminal.answer("[y/N]", "y");
    terminal.answer("Type shop to run it", "shop");
    terminal.finish().exits(0);
    assert_eq!(home.state(&id), "applied");
}

/// Has the next review shown, rejects it, and returns what was shown.
#[track_caller]
fn is_asked(terminal: &mut Terminal, agent: &mut Mcp, sql: &str) -> String {
    let call = agent.begin("execute_sql", json!({"sql": sql}));
    let shown = terminal.answer("[y/N]", "r no");
    has(&agent.answer(&call), json!({"status": "rejected"}));
    shown
}

#[test]
fn a_grant_covers_one_agents_undoable_writes_until_it_is_ended() {
    let home = Home::new();
    let (mut terminal, mut agent) = (Terminal::run(&home, &["apply", "--watch"]), Mcp::start(&home, &[]));
    terminal.expect("Waiting for reviews");
    let call = agent.begin("execute_sql", json!({"sql": RESTOCK}));
    assert!(terminal.answer("[y/N]", "a").contains("for 15 minutes"));
    let first = agent.answer(&call);
    terminal.expect("undoable writes by tester on shop, for 15 more minute(s)");
    for _ in 0..3 {
        let answer = agent.call("execute_sql", json!({"sql": RESTOCK}));
        assert!(answer["note"].as_str().unwrap().contains("Approved by the user's grant"), "{answer}");
    }
    terminal.expect("used 3 time(s)");
    assert_eq!(home.stock(), 4);

    assert!(!is_asked(&mut terminal, &mut agent, "DROP TABLE items").contains("for 15 minutes"));
    // Another process that gives the same name is another agent.
    is_asked(&mut terminal, &mut Mcp::start(&home, &[]), RESTOCK);
    terminal.answer("Enter ends it", "");
    terminal.expect("The grant on shop has ended");
    is_asked(&mut terminal, &mut agent, RESTOCK);

    let (log, by) = (home.log(), format!("grant {} of reviewer", first["reviewId"].as_str().unwrap()));
    assert_eq!(log.iter().filter(|event| event["event"] == "intent" && event["decidedBy"] == by).count(), 3);
    assert_eq!(log.iter().filter(|event| event["event"] == "grant").count(), 2);
    assert_eq!(home.stock(), 4);
}

#[test]
fn a_grant_never_covers_production_or_outlives_its_process() {
    let home = Home::new();
    let mut agent = Mcp::start(&home, &[]);
    let mut granting = || {
        let mut terminal = Terminal::run(&home, &["apply", "--watch"]);
        terminal.expect("Waiting for reviews");
        let call = agent.begin("execute_sql", json!({"sql": RESTOCK}));
        terminal.answer("[y/N]", "a");
        has(&agent.answer(&call), json!({"status": "ok"}));
        terminal
    };
    drop(granting());
    let mut terminal = granting();
    home.shop("environment = 'prod'");
    assert!(!is_asked(&mut terminal, &mut agent, RESTOCK).contains("for 15 minutes"));
    assert_eq!(home.stock(), 2);
}

#[test]
fn a_grant_covers_no_write_that_does_more_than_an_undo_takes_back() {
    let home = Home::new();
    home.direct(
        "CREATE TABLE trail (n); CREATE TABLE carts (id INTEGER PRIMARY KEY, at);
         CREATE TRIGGER noted AFTER UPDATE ON items BEGIN INSERT INTO trail VALUES (1); END;
         CREATE TRIGGER touched AFTER INSERT ON carts BEGIN UPDATE carts SET at = 1 WHERE id = new.id; END;
         CREATE TRIGGER emptied AFTER DELETE ON items BEGIN DELETE FROM carts; END",
    );
    let (mut terminal, mut agent) = (Terminal::run(&home, &["apply", "--watch"]), Mcp::start(&home, &[]));
    terminal.expect("Waiting for reviews");
    let call = agent.begin("execute_sql", json!({"sql": RESTOCK}));
    terminal.answer("[y/N]", "a");
    has(&agent.answer(&call), json!({"status": "ok"}));
    for sql in ["INSERT INTO carts DEFAULT VALUES", &format!("BEGIN; {RESTOCK}; COMMIT")] {
        has(&agent.call("execute_sql", json!({"sql": sql})), json!({"status": "ok"}));
    }
    terminal.expect("used 2 time(s)");
    assert!(!is_asked(&mut terminal, &mut agent, "DELETE FROM items WHERE id = 2").contains("for 15 minutes"));
}
