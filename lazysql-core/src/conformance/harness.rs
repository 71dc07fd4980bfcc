//! A gate on a database of one check's own.

use std::marker::PhantomData;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use serde_json::{Value as Json, json};
use tempfile::TempDir;

use super::Engine;
use crate::config::{Connection, Limits};
use crate::driver::{ReadGuard, Registry};
use crate::gate::{Gate, OnWrite, Request};
use crate::review::{Answer, Approver, Decision, Review};

/// A database with the table `items (id, name, stock)`, and a gate on it that approves whatever it is asked to.
pub struct Db<E: Engine> {
    /// The database's name.
    pub name: String,
    /// Its URL.
    pub url: String,
    client: Client,
    _dir: TempDir,
    _engine: PhantomData<E>,
}

impl<E: Engine> Db<E> {
    /// Makes the database, with ten items. Dropping this removes it.
    pub async fn new() -> Self {
        let (name, dir) = (format!("lazysql_test_{:016x}", fastrand::u64(..)), tempfile::tempdir().unwrap());
        let url = E::create(&name, dir.path()).await;
        let db = Self { name, client: Client::new::<E>(&url), url, _dir: dir, _engine: PhantomData };
        let rows: Vec<_> = (1..=10).map(|id| format!("({id}, 'item {id}', 0)")).collect();
        db.direct("CREATE TABLE items (id integer PRIMARY KEY, name varchar(40), stock integer NOT NULL)").await;
        db.direct(&format!("INSERT INTO items VALUES {}", rows.join(", "))).await;
        db
    }

    /// Runs a script with [`Engine::direct`].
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
#[derive(Clone)]
pub struct Client {
    /// The gate.
    pub gate: Gate,
    /// A temporary folder, whose `data` holds the log and the reviews.
    pub data: Arc<TempDir>,
}

impl Client {
    /// A gate with the default limits.
    pub fn new<E: Engine>(url: &str) -> Self {
        Self::with(url, Limits::default(), E::registry())
    }

    /// A gate whose reads may take this long.
    pub fn with_deadline<E: Engine>(url: &str, millis: u64) -> Self {
        Self::with(url, Limits { query_timeout_ms: Some(millis), ..Limits::default() }, E::registry())
    }

    /// A gate with these limits and drivers.
    pub fn with(url: &str, limits: Limits, registry: Registry) -> Self {
        let data = tempfile::tempdir().unwrap();
        let mut connection = Connection::new("db", url, &registry).unwrap();
        // A busy machine mustn't turn a preview into an unknown.
        connection.limits = Limits { preview_timeout_ms: limits.preview_timeout_ms.or(Some(30_000)), ..limits };
        let gate = Gate::builder(registry).data_dir(data.path().join("data")).connection(connection);
        Self { gate: gate.approver(ApproveAll).build().unwrap(), data: data.into() }
    }

    /// What its driver declares.
    pub fn read_guard(&self) -> ReadGuard {
        self.gate.registry().driver(&self.gate.connection(None).unwrap().target).unwrap().info().read_guard
    }

    /// Sends a request, and approves it if it needs that.
    pub async fn submit(&self, request: Request) -> Json {
        serde_json::from_str(&self.gate.submit(request).await.text).unwrap()
    }

    /// Sends a request where only reads run.
    pub async fn query(&self, request: Request) -> Json {
        self.submit(request.on_write(OnWrite::Refuse)).await
    }

    /// Sends SQL where only reads run.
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

/// Asserts that `answer` is a success, and hands it back.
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
