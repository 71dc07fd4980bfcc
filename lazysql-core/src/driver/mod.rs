//! The contract between the gate and a database engine.
//!
//! A driver implements [`Driver`], [`Session`] and [`WriteTx`], and joins a [`Registry`]. It receives SQL only inside
//! a [`CheckedRead`] or a [`Step`], which only the gate can make.

mod discovery;
pub mod form;
mod permit;
mod registry;
mod sink;
mod target;
mod tunnel;

use async_trait::async_trait;
pub use discovery::{Instance, Probes, Reach};
pub use form::Form;
pub use permit::{ApprovedWrite, CheckedRead, Step};
pub use registry::{Registry, split_scheme};
pub use sink::{Flow, RowSink};
pub use target::{Address, Secret, Target};
pub use tunnel::Tunnel;

use crate::catalog::{Catalog, CatalogQuery};
use crate::dialect::Dialect;
use crate::error::{Code, Error, Result};

/// What a driver says of itself.
#[derive(Debug, Clone)]
pub struct DriverInfo {
    /// The name stored in [`Target::driver`], such as `postgres`.
    pub name: &'static str,
    /// The name for people, such as `PostgreSQL`.
    pub label: &'static str,
    /// The URL schemes that it takes, in lower case.
    pub schemes: &'static [&'static str],
    /// What keeps its reading sessions from writing.
    pub read_guard: ReadGuard,
}

/// What keeps a reading session from writing. The gate is stricter where this is weaker.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ReadGuard {
    /// The engine itself refuses writes.
    Engine,
    /// Writes run, and are rolled back. The catalog clears an unknown function only by showing its body.
    Rollback,
    /// Nothing. Every statement is reviewed.
    None,
}

/// What a session is for. One session is never used for both.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Reads and catalog queries, for as long as the gate keeps it pooled.
    Read,
    /// One approved write.
    Write,
}

/// One database engine.
#[async_trait]
pub trait Driver: Send + Sync {
    /// Its name and capabilities.
    fn info(&self) -> &DriverInfo;

    /// Its SQL.
    fn dialect(&self) -> &dyn Dialect;

    /// Whether `text`, which has no URL scheme, is a form of its own, such as a database file's path.
    fn recognizes(&self, _text: &str) -> bool {
        false
    }

    /// Whether a file of this name is usually one of its databases.
    fn is_file_name(&self, _name: &str) -> bool {
        false
    }

    /// Reads a URL, or a text that it recognizes. It connects to nothing, and no error repeats a password.
    fn parse(&self, text: &str) -> Result<Target>;

    /// Like [`Driver::parse`], where the relative path of a database file starts at `folder`.
    fn parse_in(&self, text: &str, _folder: &std::path::Path) -> Result<Target> {
        self.parse(text)
    }

    /// A URL without the password, which [`Driver::parse`] reads back as the same target.
    fn url(&self, target: &Target) -> String {
        target.url()
    }

    /// The fields in which the console asks for a connection. By default it asks for a URL.
    fn form(&self) -> Form {
        Form::default()
    }

    /// Adds to [`Target::settings`], or refuses a setting that would undo a pin, read-only mode or the deadline.
    fn set(&self, _target: &mut Target, name: &str, _value: &str) -> Result<()> {
        let (name, engine) = (crate::text::excerpt(name, 40), self.info().label);
        Err(Error::new(Code::InvalidConfig, format!("a {engine} connection has no settings, such as `{name}`"))
            .help("remove it"))
    }

    /// Its servers on this machine. It sends no password, and gives each server [`Probes::PATIENCE`], all at once.
    async fn discover(&self, _probes: &Probes) -> Vec<Instance> {
        Vec::new()
    }

    /// Opens a session with its lexing settings pinned. The gate bounds the time, by dropping the future.
    async fn connect(&self, target: &Target, access: Access) -> Result<Box<dyn Session>>;
}

/// What a session learned when it connected.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ServerInfo {
    /// The product and its version, such as `MariaDB 10.11.19`.
    pub version: String,
    /// Whether the login can do anything on the server.
    pub superuser: bool,
}

/// What a connection test learns about the login. A driver fills in what its engine can tell.
#[derive(Debug, Clone, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Login {
    /// The account that the server matched.
    pub user: Option<String>,
    /// The role that statements run as, if it is another.
    pub role: Option<String>,
    /// Whether the session is under TLS.
    pub encrypted: Option<bool>,
    /// The privilege that reaches the server's files or programs, such as `FILE`.
    pub file_privilege: Option<String>,
    /// One thing that lets it change the database, such as `it may change public.orders`.
    pub write_privilege: Option<String>,
    /// SQL for an administrator, which makes a login that can only read this database.
    pub least_privilege_sql: Option<String>,
}

/// One open connection.
///
/// On a deadline or a cancellation the gate calls [`Cancel::cancel`], drops the running future and then the session.
#[async_trait]
pub trait Session: Send {
    /// The server and login.
    fn server(&self) -> &ServerInfo;

    /// Asks the server about the login, for a connection test. It changes nothing.
    async fn login(&mut self) -> Result<Login> {
        Ok(Login::default())
    }

    /// Runs one statement where it can't write, streams its rows, and keeps nothing of it.
    ///
    /// After [`Flow::Stop`] it returns `Ok` promptly, and leaves nothing running on the server. If the engine refuses
    /// the statement as a write, the code is [`NeedsReview`](crate::Code::NeedsReview). If the connection is dead it
    /// is [`ConnectionLost`](crate::Code::ConnectionLost), and the gate tries once more on a new one.
    async fn read(&mut self, read: CheckedRead<'_>, rows: &mut dyn RowSink) -> Result<()>;

    /// Turns an [`Access::Write`] session over to one approved write. No transaction is open yet.
    async fn begin(self: Box<Self>, write: ApprovedWrite) -> Result<Box<dyn WriteTx>>;

    /// Answers a question about the catalog.
    async fn catalog(&mut self, query: CatalogQuery) -> Result<Catalog>;

    /// A handle that stops whatever this connection is running, also after [`Session::begin`].
    fn canceller(&self) -> Box<dyn Cancel>;

    /// Whether the session is clean and can serve another call. Asked before it enters the pool, and as it leaves.
    fn is_reusable(&self) -> bool;
}

/// One approved write. The gate steps through it, and never repeats a call.
///
/// Each run of transactional statements is `open`, `execute`s and `commit`. Other statements are executed with no
/// transaction open. After any failed `execute` comes `rollback`, and nothing else.
#[async_trait]
pub trait WriteTx: Send {
    /// Opens a transaction, with the script's own `BEGIN` if it has one, so that its isolation level holds.
    async fn open(&mut self, begin: Option<Step<'_>>) -> Result<()>;

    /// Runs one statement to its end. [`Flow::Stop`] only ends the delivery of its rows.
    async fn execute(&mut self, step: Step<'_>, rows: &mut dyn RowSink) -> Result<Affected>;

    /// Commits the open transaction.
    async fn commit(&mut self) -> Committed;

    /// Undoes the open transaction, or the failed statement if none is open, and says whether anything stayed.
    async fn rollback(&mut self) -> RolledBack;

    /// How many times, at least, the last statement overwrote a row by an upsert. 0 where the server doesn't say.
    fn overwrites(&self) -> u64 {
        0
    }
}

/// What one statement changed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Affected {
    /// The rows that it matched, without cascades and triggers. `None` for DDL, queries and the like.
    pub rows: Option<u64>,
}

/// How a commit ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Committed {
    /// The server confirmed it.
    Yes,
    /// The server refused it, and the transaction is rolled back.
    No(Error),
    /// The connection broke before the answer.
    Unknown(Error),
}

/// How a rollback ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum RolledBack {
    /// Nothing stayed.
    Yes,
    /// Something stayed, or may have; the sentence says what.
    Partly(String),
    /// The connection broke while a statement that commits itself was running.
    Unknown,
}

/// Stops a running statement from another task.
#[async_trait]
pub trait Cancel: Send + Sync {
    /// Asks the server to stop, and returns once it has been told. Harmless if nothing is running.
    async fn cancel(&self);
}
