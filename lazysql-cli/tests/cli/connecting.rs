//! Password and service files, settings, `--db-env`, `list_connections`, `connection test` and `doctor`.

use std::io::Write;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value as Json, json};

use crate::harness::{Home, Mcp, has, review_id, server_url};

fn chmod(home: &Home, name: &str, mode: u32) {
    std::fs::set_permissions(home.path(name), std::fs::Permissions::from_mode(mode)).unwrap();
}

/// A server that greets each client with these bytes, and then says nothing. Returns its port.
fn greeter(greeting: &'static [u8]) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        listener.incoming().flatten().inspect(|mut client| drop(client.write_all(greeting))).collect::<Vec<_>>()
    });
    port
}

/// A stand-in for PostgreSQL that asks for a password, and refuses it with its own text. Returns its port.
fn password_echo() -> u16 {
    use std::io::Read;
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let mut message = [0; 1024];
            let _ = client.read(&mut message).and_then(|_| client.write_all(b"R\0\0\0\x08\0\0\0\x03"));
            let Ok(length @ 6..) = client.read(&mut message) else { continue };
            let fields = [b"SFATAL\0C28P01\0Mgot <", &message[5..length - 1], b">\0\0"].concat();
            let _ = client.write_all(&[&b"E"[..], &(fields.len() as u32 + 4).to_be_bytes(), &fields].concat());
        }
    });
    port
}

fn last_step(report: &Json) -> &Json {
    &report["steps"].as_array().unwrap().last().unwrap()["step"]
}

#[test]
fn a_password_comes_from_pgpass_only_while_that_is_private() {
    let (home, port) = (Home::empty(), password_echo());
    let (url, test) = (format!("postgres://app@127.0.0.1:{port}/shop"), |home: &Home, url: &str| {
        home.run(&["connection", "test", url]).exits(1)
    });
    home.write(
        ".pgpass",
        format!("\u{feff}127.0.0.1:1:*:*:other\r\n# note\r\n\r\n*:{port}:shop:app:a\\:b\r\n*:*:*:*:last"),
    );
    test(&home, &url).says("got <a:b>").says("check the password in");
    test(&home, &url.replace("app@", "app:own@")).says("got <own>");
    chmod(&home, ".pgpass", 0o640);
    test(&home, &url).says("wants a password").says("chmod 600");

    let named = home.write("named", "*:*:*:app:named");
    let home = home.env("PGPASSFILE", named.to_str().unwrap());
    test(&home, &url).says("got <named>");
    test(&home, &url.replace("app@", "other@")).says("no line of");
}

#[test]
fn a_service_fills_the_gaps_and_keeps_its_password_for_its_own_server() {
    let (home, port, other) = (Home::empty(), password_echo(), password_echo());
    home.write(
        ".pg_service.conf",
        format!("\u{feff}[shop]\r\nhost=127.0.0.1\r\nport={port}\r\nuser=app\r\npassword=kept\r\ndbname=a"),
    );
    let test = |text: &str| home.run(&["connection", "test", text]);
    test("service=shop dbname=b").says(&format!("app@127.0.0.1:{port}/b")).says("got <kept>");
    test(&format!("postgres://:{other}?service=shop")).says("wants a password");
    test("service=shpo").exits(2).says("no service `shpo`");
}

#[test]
fn settings_reach_the_session_and_bind_a_review() {
    let home = Home::empty();
    let url = server_url("LAZY_SQL_TEST_POSTGRES_URL");
    let config = |more: &str| {
        home.config(&format!("[db.shop]\nurl = '{url}'\nrole = 'pg_monitor'\nsearch_path = ['A b', 'public']\n{more}"))
    };
    config("settings = { app.tenant = 7 }");
    let sql = "SELECT current_user, current_setting('search_path'), current_setting('app.tenant')";
    has(&home.json(&["query", "shop", sql]), json!({"rows": [["pg_monitor", "\"A b\", public", "7"]]}));
    let id = home.propose("DELETE FROM absent");
    home.run(&["proposal", "show", &id]).says("set.app.tenant=7");
    config("settings = { app.tenant = 8 }");
    crate::harness::Terminal::run(&home, &["apply", &id]).finish().says("no longer names");

    config("settings = { Statement_Timeout = 0 }");
    home.run(&["query", "shop", "SELECT 1"]).exits(2).says("line 5").says("query_timeout_ms");
    home.shop("role = 'reader'");
    home.run(&["query", "shop", "SELECT 1"]).exits(2).says("SQLite connection has no settings");
}

#[test]
fn a_test_shows_the_server_and_warns_of_a_strong_login() {
    for variable in ["LAZY_SQL_TEST_POSTGRES_URL", "LAZY_SQL_TEST_MYSQL_URL"] {
        let (home, url) = (Home::empty(), server_url(variable));
        let ran = home.run(&["connection", "test", &url]).exits(0);
        ran.says("is a superuser").says("the server's files").says("GRANT SELECT");
        let report = home.json(&["connection", "test", &url]);
        assert!(report["version"].is_string() && report["login"]["user"].is_string(), "{report}");
    }
}

#[test]
fn a_failed_test_names_the_step_and_the_address_but_no_password() {
    let home = Home::empty();
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let greetings: [&[u8]; 4] = [b"", b"SSH-2.0-x\r\n", b"HTTP/1.1 400 Bad Request\r\n\r\n", b"\x01\0\0\0\x0a"];
    let others = greetings.map(|greeting| (greeter(greeting), "login"));
    for (port, step) in others.into_iter().chain([(closed, "port")]) {
        for engine in ["postgres", "mysql"] {
            home.config(&format!("[db.a]\nurl = '{engine}://u:canary7@127.0.0.1:{port}/d'\nconnect_timeout_ms = 400"));
            let ran = home.run(&["connection", "test", "a", "--json"]).exits(1);
            let report = ran.json();
            assert_eq!(last_step(&report), step, "{report}");
            assert!(report["error"]["message"].as_str().unwrap().contains(&format!("127.0.0.1:{port}")), "{report}");
            assert!(!format!("{ran:?}").contains("canary7"), "{ran:?}");
        }
    }
    let no_tls = format!("postgres://127.0.0.1:{}?sslmode=require", greeter(b"N"));
    assert_eq!(last_step(&home.run(&["connection", "test", &no_tls, "--json"]).exits(1).json()), "tls");
}

#[test]
fn a_listing_touches_no_database_until_it_is_asked_to_test() {
    let (home, silent) = (Home::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    silent.set_nonblocking(true).unwrap();
    let url = format!("postgres://u:canary7@{}/d", silent.local_addr().unwrap());
    // One after another, these would outlast the client's patience.
    home.shop(&(0..40).map(|n| format!("[db.d{n}]\nurl = '{url}'\nconnect_timeout_ms = 1000\n")).collect::<String>());
    let mut agent = Mcp::start(&home, &[]);
    let listed = agent.call("list_connections", json!({"refresh": true}));
    has(&listed, json!({"version": env!("CARGO_PKG_VERSION"), "config": [home.path(".lazy-sql/config.toml")]}));
    assert!(silent.accept().is_err());

    let tested = agent.call("list_connections", json!({"test": true}));
    has(&tested["connections"][0], json!({"ok": true, "server": format!("SQLite {}", rusqlite::version())}));
    has(&tested["connections"][40], json!({"name": "d39", "ok": false}));
    assert!(!tested.to_string().contains("canary7"));
}

#[test]
fn thousands_of_connections_are_listed_within_the_size_limit() {
    for (limit, format) in [(40_000, "json"), (900, "toon"), (2_000, "table")] {
        let home = Home::empty().env("LAZY_SQL_MAX_RESPONSE_CHARS", &limit.to_string());
        home.config(&(0..3_000).map(|n| format!("[db.d{n}]\nurl = 'mysql://127.0.0.1:1/d{n}'\n")).collect::<String>());
        let text = Mcp::start(&home, &["--format", format]).text("list_connections", json!({}));
        assert!((limit / 2..=limit).contains(&text.chars().count()), "{text}");
        assert!(text.contains("3000") && text.contains("truncated") && text.contains("d1"), "{text}");
    }
}

fn with_db_env() -> Home {
    let url: url::Url = server_url("LAZY_SQL_TEST_MYSQL_URL").parse().unwrap();
    let password = percent_encoding::percent_decode_str(url.password().unwrap_or_default()).decode_utf8_lossy();
    let home =
        Home::empty().env("DB_HOST", url.host_str().unwrap()).env("DB_PORT", &url.port().unwrap_or(3306).to_string());
    home.env("DB_NAME", "mysql").env("DB_USER", url.username()).env("DB_PASSWORD", &password)
}

#[test]
fn db_env_is_read_only_unless_it_says_write_and_then_reviewed() {
    let write = json!({"sql": "DELETE FROM absent"});
    let mut agent = Mcp::start(&with_db_env(), &["--db-env"]);
    has(&agent.call("query", json!({"sql": "SELECT DATABASE()"})), json!({"rows": [["mysql"]]}));
    has(&agent.call("execute_sql", write.clone()), json!({"status": "blocked", "code": "read_only"}));
    let home = with_db_env().env("DB_ACCESS_MODE", "write");
    review_id(&Mcp::start(&home, &["--db-env"]).call("execute_sql", write));

    for (name, value) in [
        ("DB_ACCESS_MODE", "rw"),
        ("DB_PORT", "x"),
        ("DB_HOST", "u:canary7@h"),
        ("DB_NAME", ""),
        ("DB_CONTAINER", "a;b"),
    ] {
        let ran = with_db_env().env(name, value).run(&["mcp", "--db-env"]).exits(2).says(name);
        assert!(ran.out.is_empty() && !ran.err.contains("canary7"), "{ran:?}");
    }
}

/// The `docker` here is a stand-in, which records how it was run and prints a file.
#[test]
fn a_container_is_inspected_before_each_new_session() {
    let home = with_db_env().env("DB_CONTAINER", "shop-db");
    let path = format!("{}:/usr/bin:/bin", home.path("bin").display());
    let home = home.env("PATH", &path);
    home.write("bin/docker", "#!/bin/sh\nprintf '%s\\n' \"$1\" \"$6\" \"${DB_PASSWORD-unset}\" >~/ran\ncat ~/state");
    chmod(&home, "bin/docker", 0o700);
    let mut agent = Mcp::start(&home, &["--db-env"]);
    let mut ask = || agent.text("query", json!({"sql": "SELECT 77"}));
    assert!(ask().contains("can't be checked"));
    for (state, said) in [
        ("false false", "docker start shop-db"),
        ("true true", "paused"),
        ("true false unhealthy", "unhealthy"),
        ("true false", "[[77]]"),
    ] {
        home.write("state", state);
        let answer = ask();
        assert!(answer.contains(said), "{state}: {answer}");
    }
    assert_eq!(std::fs::read_to_string(home.path("ran")).unwrap(), "inspect\nshop-db\nunset\n");
}
