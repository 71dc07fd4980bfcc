//! A data folder, with a connection `db`.

use std::io::Write;
use std::path::Path;

use lazysql::gate::{Gate, OnWrite, Request};
use tempfile::TempDir;

pub struct Home(TempDir);

impl Home {
    /// `config` goes on after the connection's URL.
    pub fn new(url: &str, config: &str) -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        let mut file = lazysql::storage::private_file().write(true).open(home.path().join("config.toml")).unwrap();
        write!(file, "[db.db]\nurl = '{url}'\n{config}").unwrap();
        home
    }

    /// For the subjects in which the database hardly matters.
    pub fn with_small_file(config: &str) -> Self {
        let home = Self::new("small.db", config);
        let file = rusqlite::Connection::open(home.path().join("small.db")).unwrap();
        file.execute_batch("CREATE TABLE notes (id integer PRIMARY KEY, note text); INSERT INTO notes VALUES (1, '')")
            .unwrap();
        home
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn gate(&self) -> Gate {
        Gate::builder(lazysql::drivers::registry()).data_dir(self.path()).build().unwrap()
    }
}

/// Stores a review, and gives its id.
pub async fn propose(gate: &Gate, sql: &str) -> String {
    let proposed = gate.submit(Request::new(sql).on_write(OnWrite::Propose)).await;
    proposed.review_id.expect(&proposed.text)
}
