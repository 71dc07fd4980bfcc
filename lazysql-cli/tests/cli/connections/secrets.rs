//! Where passwords come from, and where they never go.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use serde_json::json;

use super::{CANARY, Listener, config};
use crate::harness::{Home, Mcp, Terminal, until};

/// A private D-Bus with an unlocked Secret Service on it.
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub struct Keyring(Vec<Child>);

#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
impl Keyring {
    pub fn start(home: Home) -> (Self, Home) {
        let bus = format!("unix:path={}", home.path("bus").display());
        let home = home.env("DBUS_SESSION_BUS_ADDRESS", &bus);
        let command = |program: &str, arguments: &[&str]| {
            let mut command = Command::new(program);
            command.args(arguments).env_clear().envs(home.variables());
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
            command.spawn().unwrap_or_else(|_| panic!("this test needs `{program}`; run scripts/test"))
        };
        // With no service folders, the bus starts nothing by itself.
        let policy = "<policy context='default'><allow send_destination='*'/><allow receive_sender='*'/><allow own='*'/></policy>";
        let settings = home
            .write("bus.conf", format!("<busconfig><type>session</type><listen>{bus}</listen>{policy}</busconfig>"));
        let mut own =
            Self(vec![command("dbus-daemon", &["--config-file", settings.to_str().unwrap(), "--print-address"])]);
        BufReader::new(own.0[0].stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
        own.0.push(command("gnome-keyring-daemon", &["--foreground", "--unlock", "--components=secrets"]));
        own.0[1].stdin.take().unwrap().write_all(b"unlock").unwrap();
        let ask = ["--print-reply", "--dest=org.freedesktop.secrets", "/", "org.freedesktop.DBus.Peer.Ping"];
        until("the keyring started", || command("dbus-send", &ask).wait().unwrap().success());
        (own, home)
    }
}

impl Drop for Keyring {
    fn drop(&mut self) {
        for child in &mut self.0 {
            let _ = (child.kill(), child.wait());
        }
    }
}

#[test]
fn a_variable_s_value_stays_a_value() {
    let (home, server) =
        (Home::new().env("PW", CANARY).env("WHO", "a@b/c").env("DB", "x?host=evil"), Listener::start());
    let (port, shop) = (server.port, home.path("shop.db").display().to_string());
    let home = home.env("PORT", &port.to_string()).env("FILE", &shop).env("URL", &server.url());
    home.shop(
        "[db.a]\nurl = 'postgres://${WHO}:${PW}@127.0.0.1:${PORT}/${DB}'
         [db.b]\nurl = 'host=127.0.0.1 port=${PORT} user=app password=${PW}'
         [db.c]\nurl = '${URL}'\npassword = '${PW}'
         [db.d]\nurl = 'sqlite://${FILE}'",
    );
    for name in ["a", "b", "c"] {
        assert_eq!(server.gets(&home, name).as_deref(), Some(CANARY), "{name}");
    }
    assert_eq!(home.json(&["list"])[1]["target"], format!("postgres://a@b/c@127.0.0.1:{port}/x?host=evil"));
    home.run(&["query", "d", "SELECT * FROM items"]).exits(0);
}

#[test]
fn what_one_connection_lacks_stops_no_other() {
    let home = Home::new();
    home.shop(
        "[db.a]\nurl = 'postgres://u:${NO_PW}@localhost:1/d'\nread_only = true
         [db.b]\nurl = 'postgres://u@${NO_HOST}/d'\nrole = 'r'
         [db.c]\nurl = 'postgres://u@localhost:1/e'\npassword_keyring = true
         [db.d]\nurl = 'postgres://u@localhost:1/f'\npassword_command = 'touch ran; echo canary; echo canary >&2; exit 4'",
    );
    let mut mcp = Mcp::start(&home, &[]);
    assert_eq!(mcp.call("query", json!({"connection": "shop", "sql": "SELECT 1"}))["status"], "ok");
    assert_eq!(mcp.call("list_connections", json!({}))["status"], "ok");
    assert!(!home.path(".lazy-sql/ran").exists());
    for (name, wanted) in [("a", "NO_PW is not set"), ("b", "NO_HOST is not set"), ("c", "keyring"), ("d", "status: 4")]
    {
        let text = mcp.text("query", json!({"connection": name, "sql": "SELECT 1"}));
        assert!(text.contains(wanted) && !text.contains("canary"), "{text}");
    }
    home.run(&["propose", "postgres://other@localhost:1/d", "DROP TABLE t"]).exits(3).says("read-only");
    home.shop("[db.b]\nurl = '${NO_URL}'");
    assert!(mcp.text("query", json!({"sql": "SELECT 1"})).contains("NO_URL"));
}

#[test]
fn a_command_s_token_is_fetched_for_each_session() {
    let (home, server) = (Home::empty(), Listener::start());
    home.run(&["connection", "add", "a", &server.url(), "--no-test", "--password-command", "cat token"]).exits(0);
    let mut mcp = Mcp::start(&home, &[]);
    for token in ["first", "second"] {
        home.write(".lazy-sql/token", format!("{token}\r\nnotes\n"));
        mcp.text("query", json!({"sql": "SELECT 1"}));
        assert_eq!(server.passwords.lock().unwrap().pop().unwrap(), token);
    }
}

/// Stores a password, and checks that it goes to another server only when asked.
fn stays_with_its_server(home: &Home, place: &str) {
    let (old, new) = (Listener::start(), Listener::start());
    let url = old.url().replace("app@", "app:canary%40@");
    let added = home.run(&["connection", "add", "a", &url]).exits(1).says(place);
    assert!(!format!("{added:?}").contains("canary") && config(home).contains(&old.url()), "{added:?}");
    assert_eq!(old.gets(home, "a").as_deref(), Some("canary@"));
    home.pipe(&["connection", "edit", "a", "--password-stdin"], format!("{CANARY}\n").as_bytes()).exits(0);
    assert_eq!(old.gets(home, "a").as_deref(), Some(CANARY));

    let saved = config(home);
    home.config(&saved.replace(&old.url(), &new.url()));
    assert_eq!(new.gets(home, "a"), None);
    home.run(&["query", "a", "SELECT 1"]).exits(2).says("edit a --ask-password");
    home.config(&saved);
    home.run(&["connection", "edit", "a", "--url", &new.url()]).exits(2).says("--keep-password");
    home.run(&["connection", "edit", "a", "--ssh", "bastion"]).exits(2).says("--keep-password");
    home.run(&["connection", "edit", "a", "--url", &new.url(), "--keep-password"]).exits(0);
    home.run(&["connection", "edit", "a", "--url", &format!("{}2", new.url())]).exits(0);
    assert_eq!(new.gets(home, "a").as_deref(), Some(CANARY));
    assert!(home.run(&["connection", "export", "--with-passwords"]).exits(0).out.contains("canary"));
}

#[test]
fn without_a_keyring_a_password_is_bound_in_the_private_file() {
    stays_with_its_server(&Home::empty(), "config.toml, which only you can read");
}

#[test]
#[cfg(all(feature = "keyring", target_os = "linux"))]
fn a_real_keyring_holds_the_password_until_its_connection_is_removed() {
    let (_keyring, home) = Keyring::start(Home::empty());
    stays_with_its_server(&home, "system's keyring");
    let saved = config(&home);
    assert!(!saved.contains("canary"), "{saved}");
    home.run(&["connection", "remove", "a"]).exits(0);
    home.config(&saved);
    home.run(&["query", "a", "SELECT 1"]).exits(2).says("the keyring has no password");
}

#[test]
fn add_asks_for_a_missing_password_at_a_terminal() {
    let (home, server) = (Home::empty(), Listener::start());
    let mut terminal = Terminal::run(&home, &["connection", "add", "a", &server.url(), "--no-test"]);
    terminal.answer("Password", "typed");
    terminal.finish().exits(0);
    assert_eq!(server.gets(&home, "a").as_deref(), Some("typed"));
}
