//! Managing connections: edits, secrets, tunnels, databases, catalogs, transfer and agents' requests.

mod catalog;
mod databases;
mod edits;
#[allow(dead_code)]
#[path = "../../../../tests/behaviour/postgres/own_server.rs"]
mod own_server;
mod requests;
mod secrets;
mod transfer;
mod tunnel;

use std::io::{Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use crate::harness::{Home, review_id};

/// A password with every character that means something in a URL, a shell or a config.
const CANARY: &str = "canary@:/?#&=%41 '\"\\${X}é";

/// A stand-in for PostgreSQL that asks for a password, keeps it and hangs up.
struct Listener {
    port: u16,
    passwords: Arc<Mutex<Vec<String>>>,
}

impl Listener {
    fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let own = Self { port: listener.local_addr().unwrap().port(), passwords: Arc::default() };
        let passwords = own.passwords.clone();
        std::thread::spawn(move || {
            for mut client in listener.incoming().flatten() {
                let mut message = [0; 1024];
                let _ = client.read(&mut message).and_then(|_| client.write_all(b"R\0\0\0\x08\0\0\0\x03"));
                if let Ok(length @ 7..) = client.read(&mut message) {
                    passwords.lock().unwrap().push(String::from_utf8_lossy(&message[5..length - 1]).into_owned());
                }
            }
        });
        own
    }

    fn url(&self) -> String {
        format!("postgres://app@127.0.0.1:{}/shop", self.port)
    }

    /// The password that a query on `name` sends here, if any. It must show nowhere else.
    #[track_caller]
    fn gets(&self, home: &Home, name: &str) -> Option<String> {
        self.passwords.lock().unwrap().clear();
        let ran = home.run(&["query", name, "SELECT 1"]);
        assert!(!format!("{ran:?}{}", home.stored_text()).contains("canary"), "{ran:?}");
        self.passwords.lock().unwrap().pop()
    }
}

fn config(home: &Home) -> String {
    std::fs::read_to_string(home.path(".lazy-sql/config.toml")).unwrap_or_default()
}

/// Runs a write, by way of its review in a home of its own.
#[track_caller]
fn administer(url: &str, sql: &str) {
    let home = Home::empty().env("LAZY_SQL_URL", url);
    home.approve(&review_id(&home.json(&["propose", "default", sql]))).exits(0);
}
