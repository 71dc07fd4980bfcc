//! A database of one test's own, on a server or in a file.

use serde_json::Value as Json;

use super::{Home, server_url};

pub struct Database {
    pub url: String,
    pub name: String,
    /// The server's own URL.
    server: Option<String>,
    admin: Home,
}

impl Database {
    pub fn sqlite() -> Self {
        let admin = Home::new();
        Self { url: format!("sqlite://{}", admin.path("shop.db").display()), name: String::new(), server: None, admin }
    }

    /// On the server that a `LAZY_SQL_TEST_*_URL` variable gives.
    pub fn on(variable: &str) -> Self {
        let (server, name) = (server_url(variable), format!("lazysql_test_{:08x}", fastrand::u32(..)));
        let mut url: url::Url = server.parse().unwrap();
        url.set_path(&name);
        let database = Self { url: url.into(), name, server: Some(server.clone()), admin: Home::empty() };
        database.run_at(&server, &format!("CREATE DATABASE {}", database.name));
        database
    }

    pub fn run(&self, sql: &str) {
        self.run_at(&self.url, sql);
    }

    pub fn rows(&self, sql: &str) -> Vec<Json> {
        self.admin.config(&format!("[db.shop]\nurl = '{}'", self.url));
        self.admin.json(&["query", "shop", sql, "--max-rows", "5000"])["rows"].as_array().unwrap().clone()
    }

    /// Its entry in a config, with a rule that lets `tally` be updated without a human.
    pub fn entry(&self, name: &str) -> String {
        let rule = "policy.allow = [{ statements = ['update'], tables = ['tally'] }]";
        format!("[db.{name}]\nurl = '{}'\npreview_timeout_ms = 30000\nlock_timeout_ms = 30000\n{rule}\n", self.url)
    }

    /// Makes `tally (id, n, m)`, with zeroes under the ids from 1.
    pub fn add_tally(&self, rows: usize) {
        let rows: Vec<_> = (1..=rows).map(|id| format!("({id}, 0, 0)")).collect();
        self.run(&format!(
            "CREATE TABLE tally (id int PRIMARY KEY, n int, m int); INSERT INTO tally VALUES {}",
            rows.join(",")
        ));
    }

    fn run_at(&self, url: &str, sql: &str) {
        self.admin.config(&format!("[db.shop]\nurl = '{url}'"));
        self.admin.approve(&self.admin.propose(sql)).exits(0);
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if let Some(server) = self.server.as_ref().filter(|_| !std::thread::panicking()) {
            self.run_at(server, &format!("DROP DATABASE {}", self.name));
        }
    }
}
