//! What the suite needs of an engine, and a gate on a database of one test's own.

use std::marker::PhantomData;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use lazysql::config::{Connection, Limits};
use lazysql::driver::Registry;
use lazysql::gate::{Gate, OnWrite, Request};
use lazysql::review::{Answer, Approver, Decision, Review};
use serde_json::{Value as Json, json};
use tempfile::TempDir;
use url::Url;

/// The little that differs between engines.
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

    /// Removes that database, whoever is connected.
    async fn remove(name: &str);

    /// Runs a script without lazysql, and returns the first column of its rows as text.
    async fn direct(url: &str, sql: &str) -> Vec<String>;

    /// Expressions, each with the JSON that it must come back as.
    fn values() -> Vec<(&'static str, Json)>;
}

/// The rest, for an engine with a server.
pub trait ServerEngine: Engine {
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

/// The admin login that an environment variable gives.
pub fn admin_url(variable: &str) -> Url {
    let Ok(url) = std::env::var(variable) else {
        panic!("this test needs a server: run scripts/test, or set {variable} to the URL of an admin login");
    };
    url.parse().unwrap_or_else(|cause| panic!("{variable} is no URL: {cause}"))
}

/// A database with the table `items (id, name, stock)`, and a gate on it that approves whatever it is asked to.
pub struct Db<E: Engine> {
    pub name: String,
    pub url: String,
    client: Client,
    _dir: TempDir,
    _engine: PhantomData<E>,
}

impl<E: Engine> Db<E> {
    pub async fn new() -> Self {
        let (name, dir) = (format!("lazysql_test_{:016x}", fastrand::u64(..)), tempfile::tempdir().unwrap());
        let url = E::create(&name, dir.path()).await;
        let db = Self { name, client: Client::new(&url), url, _dir: dir, _engine: PhantomData };
        let rows: Vec<_> = (1..=10).map(|id| format!("({id}, 'item {id}', 0)")).collect();
        db.direct("CREATE TABLE items (id integer PRIMARY KEY, name varchar(40), stock integer NOT NULL)").await;
        db.direct(&format!("INSERT INTO items VALUES {}", rows.join(", "))).await;
        db
    }

    pub async fn direct(&self, sql: &str) -> Vec<String> {
        E::direct(&self.url, sql).await
    }

    /// The sum of `items.stock`, which starts at 0, as others see it.
    pub async fn stock(&self) -> u32 {
        self.direct("SELECT sum(stock) FROM items").await[0].parse().unwrap()
    }

    /// Waits until `sql` gives `wanted`.
    pub async fn until(&self, sql: &str, wanted: &str) {
        let deadline = Instant::now() + Duration::from_secs(20);
        while self.direct(sql).await != [wanted] {
            assert!(Instant::now() < deadline, "`{sql}` never gave {wanted}");
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    }
}

impl<E: Engine> std::ops::Deref for Db<E> {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl<E: Engine> Drop for Db<E> {
    fn drop(&mut self) {
        let runtime = || tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let name = self.name.clone();
        let _ = std::thread::spawn(move || runtime().block_on(E::remove(&name))).join();
    }
}

/// A gate on one URL, whose answers are the JSON that users get.
pub struct Client {
    pub gate: Gate,
    pub data: TempDir,
}

impl Client {
    pub fn new(url: &str) -> Self {
        Self::with(url, Limits::default(), lazysql::drivers::registry())
    }

    pub fn with_deadline(url: &str, millis: u64) -> Self {
        Self::with(url, Limits { query_timeout_ms: Some(millis), ..Limits::default() }, lazysql::drivers::registry())
    }

    pub fn with(url: &str, limits: Limits, registry: Registry) -> Self {
        let data = tempfile::tempdir().unwrap();
        let mut connection = Connection::new("db", url, &registry).unwrap();
        // A busy machine mustn't turn a preview into an unknown.
        connection.limits = Limits { preview_timeout_ms: limits.preview_timeout_ms.or(Some(30_000)), ..limits };
        let gate = Gate::builder(registry).data_dir(data.path().join("data")).connection(connection);
        Self { gate: gate.approver(ApproveAll).build().unwrap(), data }
    }

    pub async fn submit(&self, request: Request) -> Json {
        serde_json::from_str(&self.gate.submit(request).await.text).unwrap()
    }

    /// Sends a request where only reads run.
    pub async fn query(&self, request: Request) -> Json {
        self.submit(request.on_write(OnWrite::Refuse)).await
    }

    pub async fn read(&self, sql: &str) -> Json {
        self.query(Request::new(sql)).await
    }

    /// The rows of a read that must succeed without a review.
    pub async fn rows(&self, sql: &str) -> Json {
        ok(self.read(sql).await)["rows"].take()
    }

    /// Sends SQL, and approves it if it needs that.
    pub async fn write(&self, sql: &str) -> Json {
        self.submit(Request::new(sql)).await
    }
}

struct ApproveAll;

#[async_trait]
impl Approver for ApproveAll {
    async fn present(&self, _: &Review) -> Answer {
        Answer::Decided(Decision::Approve)
    }
}

#[track_caller]
pub fn ok(answer: Json) -> Json {
    has(&answer, json!({"status": "ok"}));
    answer
}

/// Asserts that `answer` has these fields, whatever else it has. A `null` stands for a field that is absent.
#[track_caller]
pub fn has(answer: &Json, fields: Json) {
    for (name, value) in fields.as_object().unwrap() {
        assert_eq!(&answer[name], value, "`{name}` of {:.2000}", answer.to_string());
    }
}

/// Asserts that `text` stands somewhere in `answer`.
#[track_caller]
pub fn says(answer: &Json, text: &str) {
    assert!(answer.to_string().contains(text), "no `{text}` in {answer}");
}
