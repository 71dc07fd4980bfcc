//! What the suite needs to know of an engine.

use serde_json::Value as Json;

use crate::driver::Registry;

/// The little that differs between engines.
#[expect(async_fn_in_trait, reason = "each check stays on one thread")]
pub trait Engine: 'static {
    /// The first two parameters' placeholders.
    const PLACEHOLDERS: [&str; 2];
    /// A read that runs for a minute or more.
    const SLOW_READ: &str;
    /// An expression for a text of five million characters.
    const HUGE_TEXT: &str;
    /// The type of a primary key that the server numbers.
    const NUMBERED_KEY: &str;
    /// Whether a rollback undoes `CREATE TABLE`.
    const UNDOES_DDL: bool;
    /// What opens a transaction.
    const BEGIN: &str = "BEGIN";
    /// What stands before a string that may hold any character.
    const UNICODE: &str = "";

    /// A registry that holds the driver under test.
    fn registry() -> Registry;

    /// The clause after ORDER BY that keeps the first rows.
    fn first(rows: u32) -> String {
        format!("LIMIT {rows}")
    }

    /// An expression for a 64-bit integer.
    fn integer(value: i64) -> String {
        value.to_string()
    }

    /// Makes an empty database with this name, on the server or in `dir`, and returns its URL.
    async fn create(name: &str, dir: &std::path::Path) -> String;

    /// Removes that database, whoever is connected. The suite itself removes `dir`.
    async fn remove(_name: &str) {}

    /// Runs a script without lazysql, and returns the first column of its rows as text.
    async fn direct(url: &str, sql: &str) -> Vec<String>;

    /// Expressions, each with the JSON that it must come back as.
    fn values() -> Vec<(&'static str, Json)>;
}

/// The rest, for an engine with a server.
#[expect(async_fn_in_trait, reason = "each check stays on one thread")]
pub trait ServerEngine: Engine {
    /// The port of a URL that names none.
    const DEFAULT_PORT: u16;
    /// A statement that raises a notice or warning, and a part of its text.
    const NOTICE: (&str, &str);
    /// Counts the other sessions on this database that are sleeping in [`Engine::SLOW_READ`] or [`Self::sleep`].
    const COUNT_SLEEPERS: &str;
    /// What the driver sends to commit, and in no other request.
    const COMMIT: &str = "COMMIT";

    /// How a part of the author's SQL looks in the request that runs it.
    fn on_the_wire(sql: &str) -> String {
        sql.to_owned()
    }

    /// A condition that is true after sleeping.
    fn sleep(seconds: u32) -> String;

    /// Ends every other session on the database, and returns once they are gone.
    async fn kill_sessions(url: &str);
}
