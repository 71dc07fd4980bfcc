//! A project's `.lazy-sql.toml`, and `lazysql trust`.

use serde_json::{Value as Json, json};

use super::Listener;
use crate::harness::{Home, Mcp, RESTOCK, Terminal, has, review_id};

const CATALOG: &str = ".lazy-sql.toml";

#[test]
fn a_stranger_can_only_tighten_and_a_change_ends_trust() {
    let home = Home::new();
    home.write("team.db", "");
    let team = "[lint]\nanything = 1\n[db.shop]\nurl = 'team.db'\nmax_rows = 1\n[db.extra]\nurl = 'team.db'\n";
    home.write(CATALOG, team);
    let mut mcp = Mcp::start(&home, &[]);
    let mut ask = |name: Option<&str>| mcp.text("query", json!({"connection": name, "sql": "SELECT id FROM items"}));
    assert!(ask(None).contains("\"rows\":[[1]]"));
    assert!(ask(Some("extra")).contains("lazysql trust"));

    let mut terminal = Terminal::run(&home, &["trust"]);
    assert!(terminal.answer("[y/N]", "y").contains("takes the name of your own"));
    terminal.finish().exits(0);
    assert!(ask(Some("shop")).contains("no such table"));

    for changed in [&format!("{team}# note\n"), "[db.extra]\nurl = 'team.db'"] {
        home.write(CATALOG, changed);
        assert!(ask(Some("shop")).contains("has changed since it was trusted"));
    }
    home.run(&["trust", "--revoke"]).exits(0);
    assert!(ask(Some("shop")).contains("[[1],[2],[3]]"));
}

#[test]
fn a_catalog_loosens_nothing_that_the_user_set() {
    let home = Home::new();
    home.shop("read_only = true\nmax_rows = 2");
    home.write(CATALOG, "[db.shop]\nread_only = false\nmax_rows = 50\n[db.same]\nurl = 'shop.db'");
    home.run(&["trust"]).exits(0);
    for name in ["shop", "same"] {
        home.run(&["propose", name, RESTOCK]).exits(3).says("read-only");
        has(&home.json(&["query", name, "SELECT id FROM items"]), json!({"rows": [[1], [2]]}));
    }
}

#[test]
fn a_catalog_runs_nothing_untrusted_and_gets_only_its_own_target_s_secret() {
    let (home, mine, theirs) = (Home::empty(), Listener::start(), Listener::start());
    home.config(&format!("[db.a]\nurl = '{}'\npassword = 'canary'", mine.url()));
    let (same, other) = (mine.url(), theirs.url());
    home.write(
        CATALOG,
        format!(
            "[db.a]\nurl = '{other}'\n[db.b]\nurl = '{same}'\n[db.c]\nurl = '{other}'\npassword_command = 'touch ran'"
        ),
    );
    assert_eq!((mine.gets(&home, "b"), theirs.gets(&home, "c"), home.path("ran").exists()), (None, None, false));
    home.run(&["trust"]).exits(0).says("RUNS on this machine: 'touch ran'");
    assert_eq!((theirs.gets(&home, "a"), mine.gets(&home, "b")), (None, Some("canary".into())));
}

#[test]
fn a_password_in_a_catalog_is_refused() {
    let home = Home::new().env("PW", "x");
    for entry in [
        "url = 'postgres://u:canary@h/d'",
        "url = 'host=h password=canary${PW}'",
        "url = 'mysql://${HOST}/d'\npassword = 'canary'",
    ] {
        home.write(CATALOG, format!("[db.a]\n{entry}"));
        let ran = home.run(&["trust"]).exits(2).says("holds a password");
        assert!(!format!("{ran:?}").contains("canary"));
    }
    home.write(CATALOG, "[db.a]\nurl = 'postgres://u:${PW}@h/d'\n[db.b]\nurl = 'postgres://u:${UNSET}@h/d'");
    home.run(&["trust"]).exits(0).says("uses the value of PW");
}

#[test]
fn a_project_s_review_is_applied_from_another_folder() {
    let home = Home::new();
    home.write("project/.lazy-sql.toml", "[db.team]\nurl = '../shop.db'");
    home.write("project/src/main.rs", "");
    let inside = |arguments: &[&str]| -> Json {
        let ran = home.command(arguments).arg("--json").current_dir(home.path("project/src")).output().unwrap();
        serde_json::from_slice(&ran.stdout).unwrap()
    };
    has(&inside(&["trust"]), json!({"trusted": true}));
    let [first, second] = [(); 2].map(|()| review_id(&inside(&["propose", "team", RESTOCK])));
    home.approve(&first).exits(0);
    inside(&["trust", "--revoke"]);
    Terminal::run(&home, &["apply", &second]).finish().exits(3).says("isn't trusted");
    assert_eq!(home.stock(), 1);
}
