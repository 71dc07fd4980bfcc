//! `connection add`, `edit`, `remove`, `enable` and `disable`.

use std::path::Path;

use serde_json::json;

use super::config;
use crate::harness::{Home, RESTOCK, Terminal, has};

#[test]
fn edits_touch_only_their_own_lines() {
    let home = Home::new();
    let original =
        "\u{feff}# mine\r\n[db.shop] # tea\r\n  url = '../shop.db'\r\n  max_rows = 5 # few\r\n# read_only = true\r\n";
    home.config(original);
    home.run(&["connection", "add", "twin", "shop.db", "--read-only"]).exits(0).says("SQLite");
    assert!(config(&home).starts_with(original), "{}", config(&home));
    home.run(&["propose", "twin", RESTOCK]).exits(3).says("read-only");
    home.run(&["connection", "disable", "twin"]).exits(0);
    home.run(&["query", "twin", "SELECT 1"]).exits(3).says("disabled");
    home.run(&["connection", "enable", "twin"]).exits(0);
    home.run(&["query", "twin", "SELECT * FROM items"]).exits(0);
    home.run(&["connection", "remove", "twin"]).exits(0);
    home.run(&["connection", "edit", "shop", "--max-rows", "7"]).exits(0);
    assert_eq!(config(&home), original.replace("= 5", "= 7"));
}

#[test]
fn a_wrong_edit_changes_nothing() {
    let home = Home::new();
    let before = config(&home);
    for (arguments, wanted) in [
        ("add shop shop.db", "already"),
        ("add postgres://u:canary@h/d prod", "the name comes before the URL"),
        ("add a nosuch://u:canary@h/d", "no driver"),
        ("add a postgres://u:canary@localhost/d --ssh=-oProxyCommand=x", "[user@]host[:port]"),
        ("add a postgres://u:canary@localhost/d --alias shop=d", "names two connections"),
        ("add a postgres://u:canary@localhost/d --password-env PW", "only one"),
        ("edit shop --max-rows 9000", "from 1 to 5000"),
        ("edit shop --unset raed_only", "read_only"),
        ("edit shop", "nothing to change"),
        ("remove shpo", "did you mean shop?"),
    ] {
        let arguments: Vec<_> = ["connection"].into_iter().chain(arguments.split(' ')).collect();
        let ran = home.run(&arguments).exits(2).says(wanted);
        assert!(!format!("{ran:?}").contains("canary") && config(&home) == before, "{ran:?}");
    }
}

#[test]
fn a_failed_test_keeps_the_entry() {
    let home = Home::empty();
    has(&home.run(&["connection", "add", "gone", "gone.db", "--json"]).exits(1).json(), json!({"saved": true}));
    assert_eq!(home.json(&["list"])[0]["name"], "gone");
}

#[test]
fn the_timeouts_have_flags_and_a_dash_exports_to_standard_output() {
    let home = Home::new();
    home.run(&["connection", "edit", "shop", "--lock-timeout-ms", "700", "--preview-timeout-ms", "800"]).exits(0);
    let exported = home.run(&["connection", "export", "-"]).exits(0).json();
    has(&exported["connections"][0], json!({"lock_timeout_ms": 700, "preview_timeout_ms": 800}));
}

#[test]
fn what_names_no_connection_of_the_users_gets_its_own_advice() {
    let home = Home::new();
    home.write(".lazy-sql.toml", "[db.team]\nurl = 'shop.db'");
    home.run(&["connection", "remove", "team"]).exits(2).says("the project's connection").says(".lazy-sql.toml");
    home.run(&["connection", "test", "psql -h db"]).exits(2).says("no connection's name, URL or SQLite file");
}

#[test]
fn an_entry_with_several_databases_is_tested_on_its_first() {
    let (home, server) = (Home::new(), super::Listener::start());
    home.config(&format!("[db.all]\nurl = 'postgres://u@127.0.0.1:{}'\ndatabases = ['a', 'b']", server.port));
    home.run(&["connection", "test", "all"]).exits(1).says("all/a: postgres://");
}

#[test]
fn edits_at_once_lose_nothing() {
    let home = Home::new();
    let add = |n| home.command(&["connection", "add", &format!("c{n}"), "shop.db", "--no-test"]).spawn().unwrap();
    for mut child in (0..12).map(add).collect::<Vec<_>>() {
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(home.json(&["list"]).as_array().unwrap().len(), 13);
}

#[test]
fn a_review_on_production_says_so_next_to_its_question() {
    let home = Home::new();
    home.run(&["connection", "edit", "shop", "--environment", "prod"]).exits(0);
    let shown = Terminal::run(&home, &["apply", &home.propose(RESTOCK)]).expect("[y/N]");
    assert!(shown.contains("PROD\n") && shown.matches("PRODUCTION DATABASE").count() == 1, "{shown}");
}

#[test]
fn the_example_is_a_valid_config_and_the_manual_has_every_key() {
    let read = |name| std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name)).unwrap();
    let home = Home::empty();
    home.config(&read("examples/config.toml"));
    let listed = home.json(&["list"]);
    let names: Vec<_> = listed.as_array().unwrap().iter().map(|entry| entry["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["notes", "dev", "prod", "reports/sales_2", "reports/stock", "sales"]);
    assert!(listed[2]["target"].as_str().unwrap().contains(&*home.path(".lazy-sql/certs/ca.pem").to_string_lossy()));
    let manual = read("docs/configuration.md");
    assert_eq!(lazysql_core::config::KEYS.iter().find(|key| !manual.contains(&format!("`{key}`"))), None);
}
