//! `config.toml` and the environment.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::harness::{Home, RESTOCK, has};

#[test]
fn mistakes_name_their_line_and_the_fix_but_never_a_password() {
    let home = Home::empty();
    let url = "url = 'postgres://u:canary7@localhost/d'";
    for (toml, wanted) in [
        (format!("[db.a]\n{url}\nraed_only = true"), "line 3: unknown key `raed_only`"),
        (format!("[db.a]\n{url}\nReadOnly = true"), "did you mean `read_only`?"),
        (format!("read_only = true\n[db.a]\n{url}"), "move it under a [db.NAME] table"),
        (format!("[dbs.a]\n{url}"), "did you mean `db`?"),
        (format!("[db.a]\n{url}\nread_only = 'true'"), "use true or false"),
        (format!("[db.a]\n{url}\nmax_rows = 9000"), "from 1 to 5000"),
        (format!("version = 2\n[db.a]\n{url}"), "upgrade lazysql"),
        ("[db.a]\nurl = postgres://u:canary7@localhost/d".into(), "line 2"),
        ("[db.a]\nurl = 'nosuch://u:canary7@localhost/d'".into(), "no driver takes `nosuch://`"),
        ("[db]\na = 'postgres://u:canary7@localhost/d'".into(), "must be a table"),
        ("[db.a]".into(), "has no `url`"),
    ] {
        home.config(&toml);
        let ran = home.run(&["query", "a", "SELECT 1"]).exits(2).says("invalid_config").says(wanted);
        assert!(!format!("{ran:?}{}", home.stored_text()).contains("canary7"), "{ran:?}");
    }
}

#[test]
fn a_config_that_others_can_read_is_refused() {
    let home = Home::new();
    let path = home.path(".lazy-sql/config.toml");
    std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o640)).unwrap();
    for command in ["list", "mcp"] {
        home.run(&[command]).exits(2).says(&format!("chmod 600 {}", path.display()));
    }
}

#[test]
fn a_config_as_windows_saves_it_reads_the_same() {
    let home = Home::new();
    let clean = home.json(&["list"]);
    home.config(&format!(
        "\u{feff}# mine\r\n\r\n[db.shop] # a shop\r\n  url = '{}'\r\n",
        home.path("shop.db").display()
    ));
    assert_eq!(home.json(&["list"]), clean);
}

#[test]
fn restrictions_follow_the_target_however_it_is_named() {
    let home = Home::new();
    home.shop("read_only = true\nmax_rows = 2");
    std::os::unix::fs::symlink("shop.db", home.path("link.db")).unwrap();
    std::fs::hard_link(home.path("shop.db"), home.path("twin.db")).unwrap();
    for name in ["shop", "shop.db", "sqlite:link.db", "./twin.db"] {
        home.run(&["propose", name, RESTOCK]).exits(3).says("read_only");
        has(&home.json(&["query", name, "SELECT id FROM items", "--max-rows", "9"]), json!({"rows": [[1], [2]]}));
    }
    let home = home.env("LAZY_SQL_URL", "shop.db");
    home.run(&["propose", "default", RESTOCK]).exits(3).says("read_only");
    home.shop("enabled = false");
    home.run(&["query", "twin.db", "SELECT 1"]).exits(3).says("disabled");
    assert!(!home.path(".lazy-sql/reviews").exists());
}

#[test]
fn a_server_s_restrictions_hold_under_another_login_and_spelling() {
    let home = Home::empty();
    home.config("[db.prod]\nurl = 'postgres://app@localhost:1/shop'\nread_only = true");
    home.run(&["propose", "postgresql://admin@127.0.0.1:1/shop", "DROP TABLE t"]).exits(3).says("read_only");
}

#[test]
fn the_allowlist_hides_and_refuses_all_that_it_does_not_name() {
    for (allowed, names) in [("*", 2), (" shop , gone", 1), ("", 0), ("gone", 0)] {
        let home = Home::new().env("LAZY_SQL_ALLOWED_CONNECTIONS", allowed);
        home.shop(&format!("[db.other]\nurl = '{}'", home.write("other.db", "").display()));
        assert_eq!(home.json(&["list"]).as_array().unwrap().len(), names, "{allowed}");
        for (connection, needs) in [("shop", 1), ("shop.db", 1), ("other", 2), ("other.db", 2)] {
            home.run(&["query", connection, "SELECT 1"]).exits(if names >= needs { 0 } else { 3 });
        }
    }
}

#[test]
fn the_environment_can_only_tighten() {
    let home = Home::new().env("LAZY_SQL_FORCE_READ_ONLY", "1");
    home.run(&["propose", "shop", RESTOCK]).exits(3).says("read-only");
    let home = home.env("LAZY_SQL_FORCE_READ_ONLY", "0");
    home.shop("read_only = true");
    home.run(&["propose", "shop", RESTOCK]).exits(3).says("read-only");
    home.env("LAZY_SQL_FORCE_READ_ONLY", "maybe").run(&["list"]).exits(2).says("LAZY_SQL_FORCE_READ_ONLY");
}

#[test]
fn an_unknown_connection_comes_back_with_the_nearest_name() {
    Home::new().run(&["query", "shpo", "SELECT 1"]).exits(2).says("did you mean shop?");
}
