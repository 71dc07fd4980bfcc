//! The conformance suite's harness on the built-in drivers, as types that these tests can add methods to.

use std::ops::Deref;

use lazysql::config::Limits;
use lazysql::conformance;
pub use lazysql::conformance::{Engine, ServerEngine, has, ok, says};
use lazysql::driver::Registry;
use url::Url;

/// The admin login that an environment variable gives.
pub fn admin_url(variable: &str) -> Url {
    let Ok(url) = std::env::var(variable) else {
        panic!("this test needs a server: run scripts/test, or set {variable} to the URL of an admin login");
    };
    url.parse().unwrap_or_else(|cause| panic!("{variable} is no URL: {cause}"))
}

pub struct Db<E: Engine> {
    pub name: String,
    pub url: String,
    client: Client,
    db: conformance::Db<E>,
}

impl<E: Engine> Db<E> {
    pub async fn new() -> Self {
        let db = conformance::Db::<E>::new().await;
        Self { name: db.name.clone(), url: db.url.clone(), client: Client((*db).clone()), db }
    }

    pub async fn direct(&self, sql: &str) -> Vec<String> {
        self.db.direct(sql).await
    }

    pub async fn stock(&self) -> u32 {
        self.db.stock().await
    }

    pub async fn until(&self, sql: &str, wanted: &str) {
        self.db.until(sql, wanted).await;
    }
}

impl<E: Engine> Deref for Db<E> {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

// With these two, `checks!` serves the suite's checks and our own alike.
impl<E: Engine> AsRef<conformance::Db<E>> for Db<E> {
    fn as_ref(&self) -> &conformance::Db<E> {
        &self.db
    }
}

impl<E: Engine> AsRef<Self> for Db<E> {
    fn as_ref(&self) -> &Self {
        self
    }
}

pub struct Client(pub conformance::Client);

impl Client {
    pub fn new(url: &str) -> Self {
        Self::with(url, Limits::default(), lazysql::drivers::registry())
    }

    pub fn with_deadline(url: &str, millis: u64) -> Self {
        Self::with(url, Limits { query_timeout_ms: Some(millis), ..Limits::default() }, lazysql::drivers::registry())
    }

    pub fn with(url: &str, limits: Limits, registry: Registry) -> Self {
        Self(conformance::Client::with(url, limits, registry))
    }
}

impl Deref for Client {
    type Target = conformance::Client;

    fn deref(&self) -> &conformance::Client {
        &self.0
    }
}
