//! A scratch home with a small database, and the ways to run lazysql in it.

#[cfg(target_os = "linux")]
mod database;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod faults;
#[cfg(target_os = "linux")]
mod machine;
mod mcp;
mod terminal;

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

#[cfg(target_os = "linux")]
pub use database::Database;
#[cfg(target_os = "linux")]
pub use machine::Machine;
pub use mcp::Mcp;
use serde_json::Value as Json;
use tempfile::TempDir;
pub use terminal::Terminal;

pub const BINARY: &str = env!("CARGO_BIN_EXE_lazysql");
pub const PATIENCE: Duration = Duration::from_secs(30);
/// Adds 1 to [`Home::stock`] each time that it runs.
pub const RESTOCK: &str = "UPDATE items SET stock = stock + 1 WHERE id = 1";

/// A home folder whose one connection, `shop`, is a SQLite file with `items (id, name, stock)`.
pub struct Home {
    dir: TempDir,
    variables: Vec<(String, String)>,
}

/// How a command ended.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl From<std::process::Output> for Ran {
    fn from(ended: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: ended.status.code().unwrap(), out: text(ended.stdout), err: text(ended.stderr) }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{self:#?}");
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.out.contains(text) || self.err.contains(text), "no `{text}` in {self:#?}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Json {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("not JSON: {self:#?}"))
    }
}

impl Home {
    pub fn new() -> Self {
        let home = Self::empty();
        home.direct(
            "CREATE TABLE items (id INTEGER PRIMARY KEY, name TEXT, stock INTEGER NOT NULL DEFAULT 0);
             INSERT INTO items (name) VALUES ('tea'), ('rice'), ('salt');",
        );
        home.shop("");
        home
    }

    /// A home with no config and no database.
    pub fn empty() -> Self {
        Self { dir: tempfile::tempdir().unwrap(), variables: Vec::new() }
    }

    /// Sets a variable for every later command.
    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.dir.path().canonicalize().unwrap().join(name)
    }

    /// Writes a private file.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o600)).unwrap();
        path
    }

    pub fn config(&self, toml: &str) {
        self.write(".lazy-sql/config.toml", toml);
    }

    /// Writes the config as `[db.shop]` with its URL, followed by `more`.
    pub fn shop(&self, more: &str) {
        self.config(&format!("[db.shop]\nurl = 'sqlite://{}'\n{more}", self.path("shop.db").display()));
    }

    /// Runs a script on the shop, without lazysql.
    pub fn direct(&self, sql: &str) {
        rusqlite::Connection::open(self.path("shop.db")).unwrap().execute_batch(sql).unwrap();
    }

    /// The sum of `items.stock`, which starts at 0.
    pub fn stock(&self) -> i64 {
        let shop = rusqlite::Connection::open(self.path("shop.db")).unwrap();
        shop.query_row("SELECT sum(stock) FROM items", [], |row| row.get(0)).unwrap()
    }

    /// The whole environment of a command.
    pub fn variables(&self) -> Vec<(String, String)> {
        let own = [("HOME", self.path("").display().to_string()), ("PATH", "/usr/bin:/bin".to_owned())];
        // No test probes a port that it didn't open, or starts an app that happens to be installed.
        let own = own.into_iter().chain(["LAZY_SQL_DISCOVER", "LAZY_SQL_DESKTOP"].map(|name| (name, "off".to_owned())));
        own.map(|(name, value)| (name.to_owned(), value)).chain(self.variables.clone()).collect()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        command.args(arguments).env_clear().envs(self.variables()).current_dir(self.path(""));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.pipe(arguments, b"")
    }

    /// Runs a command with this on its standard input.
    pub fn pipe(&self, arguments: &[&str], input: &[u8]) -> Ran {
        let mut child = self.command(arguments).spawn().unwrap();
        let _ = child.stdin.take().unwrap().write_all(input);
        child.wait_with_output().unwrap().into()
    }

    /// Runs a command with `--json`, which must succeed.
    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Json {
        self.run(&[arguments, &["--json"]].concat()).exits(0).json()
    }

    /// Proposes a write to the shop, and returns the review's id.
    #[track_caller]
    pub fn propose(&self, sql: &str) -> String {
        review_id(&self.json(&["propose", "shop", sql]))
    }

    pub fn state(&self, id: &str) -> String {
        self.json(&["proposal", "show", id])["status"].as_str().unwrap().to_owned()
    }

    /// Answers yes to `lazysql apply`, and returns how it ended.
    pub fn approve(&self, id: &str) -> Ran {
        let mut terminal = Terminal::run(self, &["apply", id]);
        terminal.answer("[y/N]", "y");
        terminal.finish()
    }

    pub fn log(&self) -> Vec<Json> {
        self.json(&["log", "--limit", "100000"]).as_array().unwrap().clone()
    }

    /// Everything in the data folder but the config.
    pub fn stored_text(&self) -> String {
        let (mut text, mut folders) = (String::new(), vec![self.path(".lazy-sql")]);
        while let Some(folder) = folders.pop() {
            for path in std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()) {
                if path.is_dir() {
                    folders.push(path);
                } else if !path.ends_with("config.toml") {
                    text.push_str(&String::from_utf8_lossy(&std::fs::read(path).unwrap()));
                }
            }
        }
        text
    }
}

#[track_caller]
pub fn review_id(answer: &Json) -> String {
    assert_eq!(answer["status"], "pending_review", "{answer}");
    answer["reviewId"].as_str().unwrap().to_owned()
}

/// Asserts that `answer` has these fields, whatever else it has. A `null` stands for a field that is absent.
#[track_caller]
pub fn has(answer: &Json, fields: Json) {
    for (name, value) in fields.as_object().unwrap() {
        assert_eq!(&answer[name], value, "`{name}` of {:.2000}", answer.to_string());
    }
}

#[track_caller]
pub fn until(what: &str, mut is_so: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !is_so() {
        assert!(Instant::now() < deadline, "it never happened that {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// The URL of the admin login that a `LAZY_SQL_TEST_*_URL` variable gives.
pub fn server_url(variable: &str) -> String {
    std::env::var(variable).unwrap_or_else(|_| panic!("this test needs a server: run scripts/test, or set {variable}"))
}

/// The size of a quick run, or with `LAZY_SQL_TEST_FULL` set that of a long one.
pub fn scaled<T>(quick: T, full: T) -> T {
    if std::env::var_os("LAZY_SQL_TEST_FULL").is_some() { full } else { quick }
}
