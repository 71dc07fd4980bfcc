//! `connection import` and `export`.

use serde_json::json;

use super::{CANARY, Listener, config};
use crate::harness::{Home, has};

#[test]
fn an_export_comes_back_the_same_with_passwords_only_on_request() {
    let (home, server) = (Home::new(), Listener::start());
    let url = server.url().replace("app@", "app:canary@");
    home.config(&format!(
        "[db.shop]\nurl = '../shop.db'\nmax_rows = 2\n[db.a]\nurl = '{url}'\ndatabases = ['shop', 'x']\n\
         [db.a.settings]\napp.tenant = 7\n[db.b]\nurl = '{}'\npassword = '${{PW}}'\nenvironment = 'prod'",
        server.url()
    ));
    for (flags, password) in [(&[][..], None), (&["--with-passwords"], Some("canary"))] {
        let (exported, other) = (home.run(&[&["connection", "export"], flags].concat()).exits(0).out, Home::empty());
        assert_eq!((exported.contains("canary"), exported.contains("${PW}")), (password.is_some(), true));
        other.write("all.json", exported);
        other.run(&["connection", "import", "all.json"]).exits(0);
        assert_eq!(other.json(&["list"]), home.json(&["list"]));
        assert_eq!(server.gets(&other, "a").as_deref(), password);
    }
    home.run(&["connection", "export", "all.json"]).exits(0);
    let import = |mode| home.json(&["connection", "import", "all.json", "--on-clash", mode]);
    has(&import("skip"), json!({"skipped": ["shop", "a", "b"]}));
    has(&import("overwrite"), json!({"overwritten": ["shop", "a", "b"]}));
    assert_eq!(server.gets(&home, "a").as_deref(), Some("canary"));
    assert_eq!(
        [import("keep-both"), import("keep-both")].map(|it| it["renamed"][0].clone()),
        ["shop-imported", "shop-imported-2"]
    );
}

#[test]
fn an_export_of_lazy_sql_is_imported() {
    let (home, server) = (Home::new().env("WHO", "app"), Listener::start());
    let connections = json!([
        {"id": "1", "name": "My Shop (EU)", "engine": "sqlite", "file": home.path("shop.db"), "host": null, "readOnly": true},
        {"name": "pg", "engine": "postgres", "host": "127.0.0.1", "port": server.port, "database": "a b", "user": "${WHO}",
         "password": CANARY, "file": null, "ssl": false, "enabled": true, "queryTimeoutMs": 5000},
        {"name": "far", "engine": "mysql", "host": "db.example.com", "ssl": true, "enabled": false},
    ]);
    let export = json!({"app": "lazy-sql", "kind": "config-export", "version": 1, "connections": connections});
    home.write("old.json", format!("\u{feff}{export:#}"));
    home.run(&["connection", "import", "old.json"]).exits(0).says("`My-Shop-EU`");
    home.run(&["propose", "My-Shop-EU", "DELETE FROM items"]).exits(3).says("read-only");
    let listed = home.json(&["list"]);
    has(&listed[2], json!({"target": format!("postgres://app@127.0.0.1:{}/a b?sslmode=prefer", server.port)}));
    has(&listed[3], json!({"target": "mysql://db.example.com:3306?sslmode=verify-full", "enabled": false}));
    assert_eq!(
        home.json(&["connection", "export", "--with-passwords"])["connections"][2]["password"],
        CANARY.replace("${", "$${")
    );
}

#[test]
fn a_bad_file_changes_nothing() {
    let home = Home::new();
    let (before, good) = (config(&home), json!({"name": "good", "url": "postgres://u:canary@h/d"}));
    let after_good = |bad| json!([good, bad]).to_string();
    for (file, wanted) in [
        (after_good(json!({"name": "a", "url": "nosuch://u:canary@h"})), "connection 2: no driver"),
        (after_good(json!({"name": "a", "url": "a.db", "readOnly": true})), "did you mean `read_only`"),
        (after_good(json!({"name": "a", "url": "mysql://h", "password_command": "x"})), "--allow-commands"),
        (after_good(json!({"name": "a", "url": "mysql://h", "aliases": {"shop": "d"}})), "names two connections"),
        (after_good(good.clone()), "comes twice"),
        (json!({"version": 2, "connections": []}).to_string(), "upgrade"),
        (format!("[{good}, canary"), "line 1"),
        ("{}".into(), "no list"),
    ] {
        home.write("bad.json", file);
        let ran = home.run(&["connection", "import", "bad.json"]).exits(2).says(wanted);
        assert!(config(&home) == before && !format!("{ran:?}").contains("canary"), "{ran:?}");
    }
}
