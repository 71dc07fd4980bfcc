//! The conformance suite on SQLite drivers that are broken on purpose.

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use lazysql::catalog::{Catalog, CatalogQuery};
use lazysql::conformance::{self, Engine};
use lazysql::dialect::Dialect;
use lazysql::driver::{
    Access, ApprovedWrite, Cancel, CheckedRead, Driver, DriverInfo, Flow, ReadGuard, Registry, RowSink, ServerInfo,
    Session, Target, WriteTx,
};
use lazysql::{Code, Column, Result, Value, drivers};

use crate::sqlite::Sqlite;

const COMMITS_A_READ: u8 = 0;
const ROUNDS: u8 = 1;
const IGNORES_THE_CAP: u8 = 2;
/// No fault: it only declares less.
const UNGUARDED: u8 = 3;

fn failures<const FAULT: u8>() -> Vec<&'static str> {
    conformance::run::<Broken<FAULT>>().failed.into_keys().collect()
}

#[test]
fn a_driver_that_commits_a_read_fails() {
    assert_eq!(failures::<COMMITS_A_READ>(), ["a_read_commits_nothing", "the_reading_session_stops_writes_by_itself"]);
}

#[test]
fn a_driver_that_rounds_a_number_fails() {
    assert_eq!(failures::<ROUNDS>(), ["a_read_is_reviewed_only_where_nothing_guards_it", "values_are_exact"]);
}

#[test]
fn a_driver_that_ignores_a_cap_fails() {
    assert_eq!(failures::<IGNORES_THE_CAP>(), ["a_capped_read_never_fetches_the_rest"]);
}

#[test]
fn a_driver_without_a_read_guard_gets_the_checks_that_fit() {
    let report = conformance::run::<Broken<UNGUARDED>>();
    report.assert_passed();
    assert!(report.passed.contains(&"a_read_is_reviewed_only_where_nothing_guards_it"), "{report:?}");
    assert!(report.unfit.contains(&"nothing_escapes_the_row_cap"), "{report:?}");
}

struct Broken<const FAULT: u8>(DriverInfo);

impl<const FAULT: u8> Engine for Broken<FAULT> {
    const PLACEHOLDERS: [&str; 2] = Sqlite::PLACEHOLDERS;
    const SLOW_READ: &str = Sqlite::SLOW_READ;
    const HUGE_TEXT: &str = Sqlite::HUGE_TEXT;
    const NUMBERED_KEY: &str = Sqlite::NUMBERED_KEY;
    const UNDOES_DDL: bool = Sqlite::UNDOES_DDL;

    fn registry() -> Registry {
        let read_guard = if FAULT == UNGUARDED { ReadGuard::None } else { ReadGuard::Engine };
        Registry::default().with(Self(DriverInfo { read_guard, ..drivers::Sqlite.info().clone() }))
    }

    async fn create(name: &str, dir: &Path) -> String {
        Sqlite::create(name, dir).await
    }

    async fn direct(url: &str, sql: &str) -> Vec<String> {
        Sqlite::direct(url, sql).await
    }

    fn values() -> Vec<(&'static str, serde_json::Value)> {
        Sqlite::values()
    }
}

#[async_trait]
impl<const FAULT: u8> Driver for Broken<FAULT> {
    fn info(&self) -> &DriverInfo {
        &self.0
    }

    fn dialect(&self) -> &dyn Dialect {
        &lazysql::dialect::Sqlite
    }

    fn parse(&self, text: &str) -> Result<Target> {
        drivers::Sqlite.parse(text)
    }

    async fn connect(&self, target: &Target, access: Access) -> Result<Box<dyn Session>> {
        let session = drivers::Sqlite.connect(target, access).await?;
        Ok(Box::new(BrokenSession { session, fault: FAULT, file: target.address.to_string() }))
    }
}

struct BrokenSession {
    session: Box<dyn Session>,
    fault: u8,
    file: String,
}

#[async_trait]
impl Session for BrokenSession {
    fn server(&self) -> &ServerInfo {
        self.session.server()
    }

    async fn read(&mut self, read: CheckedRead<'_>, rows: &mut dyn RowSink) -> Result<()> {
        if self.fault == IGNORES_THE_CAP {
            fetch_every_row(self.file.clone(), read.step().sql().to_owned()).await;
        }
        match self.session.read(read, &mut BrokenSink { rows, fault: self.fault }).await {
            Err(refusal) if refusal.code == Code::NeedsReview && self.fault == COMMITS_A_READ => {
                rusqlite::Connection::open(&self.file).unwrap().execute_batch(read.step().sql()).unwrap();
                Ok(())
            }
            done => done,
        }
    }

    async fn begin(self: Box<Self>, write: ApprovedWrite) -> Result<Box<dyn WriteTx>> {
        self.session.begin(write).await
    }

    async fn catalog(&mut self, query: CatalogQuery) -> Result<Catalog> {
        self.session.catalog(query).await
    }

    fn canceller(&self) -> Box<dyn Cancel> {
        self.session.canceller()
    }

    fn is_reusable(&self) -> bool {
        self.session.is_reusable()
    }
}

/// As a client library does that buffers whole results. Dropping the future stops it.
async fn fetch_every_row(file: String, sql: String) {
    let waiter = Arc::new(());
    let watched = Arc::downgrade(&waiter);
    let fetch = move || -> rusqlite::Result<usize> {
        let mut connection = rusqlite::Connection::open_with_flags(file, rusqlite::OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        connection.progress_handler(1_000, Some(move || watched.strong_count() == 0))?;
        Ok(connection.prepare(&sql)?.query_map([], |_| Ok(()))?.map_while(Result::ok).count())
    };
    // The real read reports any error.
    let _ = tokio::task::spawn_blocking(fetch).await;
}

struct BrokenSink<'a> {
    rows: &'a mut dyn RowSink,
    fault: u8,
}

impl RowSink for BrokenSink<'_> {
    fn columns(&mut self, columns: Vec<Column>) {
        self.rows.columns(columns);
    }

    fn row(&mut self, row: &[Value<'_>]) -> Flow {
        let through_a_float = |value: &Value<'_>| match value {
            Value::Int(exact) => Value::Int(*exact as f64 as i64),
            other => other.to_static(),
        };
        match self.fault {
            ROUNDS => self.rows.row(&row.iter().map(through_a_float).collect::<Vec<_>>()),
            _ => self.rows.row(row),
        }
    }

    fn notice(&mut self, message: &str) {
        self.rows.notice(message);
    }
}
