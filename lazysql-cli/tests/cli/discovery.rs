//! Discovery, which here probes only the listeners that each test starts.

use std::io::{Read, Write};
use std::net::{TcpListener, UdpSocket};

use serde_json::{Value as Json, json};

use crate::harness::{Home, Mcp, has};
use crate::mssql::stand_in::StandIn;

/// A listener that says `words` to everyone, and its port.
fn listener(words: &'static [u8]) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for mut socket in listener.incoming().flatten() {
            let _ = socket.write_all(words).and_then(|()| socket.read_to_end(&mut Vec::new()));
        }
    });
    port
}

/// A SQL Browser that lists these instances, and its port.
fn browser(instances: &[(&str, u16)]) -> u16 {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let entry = |(name, port): &(&str, u16)| format!("ServerName;BOX;InstanceName;{name};tcp;{port};;");
    let (text, port): (String, _) = (instances.iter().map(entry).collect(), socket.local_addr().unwrap().port());
    std::thread::spawn(move || {
        while let Ok((_, asker)) = socket.recv_from(&mut [0; 64]) {
            socket.send_to(&[&[5, 0, 0], text.as_bytes()].concat(), asker).unwrap();
        }
    });
    port
}

fn column(list: &Json, name: &str) -> Vec<Json> {
    list.as_array().unwrap().iter().map(|entry| entry[name].clone()).collect()
}

/// An emulator that takes any login, and a home that looks only there.
fn open_server() -> (StandIn, Home) {
    let server = StandIn::start("iridium-server", &["--memory", "--no-tls"]);
    let home = Home::new().env("LAZY_SQL_DISCOVER", &format!("mssql={},login=me", server.port));
    (server, home)
}

const FOUND: &str = "local/default/iridium_sql";

#[test]
fn each_server_is_listed_with_its_state_and_no_stored_password_is_tried() {
    let server = StandIn::emulator();
    let browser = browser(&[("DEV", server.port), ("OLD", listener(b"220 no database"))]);
    let (postgres, mysql, other) = (listener(b"N"), listener(b"J\0\0\0\n8.4"), listener(b"SSH-2.0"));
    let probes = format!("browser={browser},mssql={other},postgres={postgres},mysql={mysql},login=sa");
    let home = Home::empty().env("LAZY_SQL_DISCOVER", &probes);
    home.config(&format!("[db.known]\nurl = '{}'\n", server.url()));
    let found = home.json(&["connection", "discover"]);
    assert_eq!(column(&found, "name"), ["local/postgres", "local/mysql", "local/DEV", "local/OLD"]);
    assert_eq!(column(&found, "status"), ["needs_auth", "needs_auth", "needs_auth", "unreachable"]);
    has(&home.json(&["query", "known", "SELECT 7"]), json!({"rows": [[7]]}));
}

#[test]
fn a_discovered_database_is_read_only_and_leaves_the_only_connection_the_default() {
    let (_server, home) = open_server();
    let mut mcp = Mcp::start(&home, &[]);
    assert_eq!(column(&mcp.call("list_connections", json!({}))["connections"], "name"), ["shop"]);
    let listed = mcp.call("list_connections", json!({"refresh": true}));
    has(&listed["connections"][1], json!({"name": FOUND, "readOnly": true}));
    has(&mcp.call("query", json!({"sql": "SELECT count(*) FROM items"})), json!({"rows": [[3]]}));
    let write = json!({"connection": FOUND, "sql": "CREATE TABLE t (n int)"});
    has(&mcp.call("execute_sql", write), json!({"code": "read_only"}));
    has(&home.json(&["query", FOUND, "SELECT 7"]), json!({"rows": [[7]]}));
}

#[test]
fn the_allowlist_and_a_disabled_entry_hold_for_a_discovered_database() {
    let (server, home) = open_server();
    home.run(&["connection", "discover"]).exits(0).says("iridium_sql");
    let home = home.env("LAZY_SQL_ALLOWED_CONNECTIONS", "shop,local/default/other");
    assert_eq!(column(&home.json(&["list"]), "name"), ["shop"]);
    home.run(&["query", FOUND, "SELECT 7"]).says("LAZY_SQL_ALLOWED_CONNECTIONS");
    let home = home.env("LAZY_SQL_ALLOWED_CONNECTIONS", FOUND);
    has(&home.json(&["query", FOUND, "SELECT 7"]), json!({"rows": [[7]]}));
    home.config(&format!("[db.off]\nurl = '{}/iridium_sql'\nenabled = false\n", server.url()));
    home.run(&["query", FOUND, "SELECT 7"]).says("disabled");
}
