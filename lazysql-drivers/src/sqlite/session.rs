//! One open file, as the gate sees it.

use async_trait::async_trait;
use lazysql_core::Result;
use lazysql_core::catalog::{Catalog, CatalogQuery};
use lazysql_core::driver::{ApprovedWrite, Cancel, CheckedRead, RowSink, ServerInfo, Session, WriteTx};

use super::connect::Source;
use super::statement::Request;
use super::worker::Worker;
use super::write::SqliteWrite;

pub(super) struct SqliteSession {
    pub worker: Worker,
    server: ServerInfo,
}

impl SqliteSession {
    pub async fn open(source: Source) -> Result<Self> {
        let server = ServerInfo { version: format!("SQLite {}", rusqlite::version()), superuser: false };
        Ok(Self { worker: Worker::start(source).await?, server })
    }
}

#[async_trait]
impl Session for SqliteSession {
    fn server(&self) -> &ServerInfo {
        &self.server
    }

    async fn read(&mut self, read: CheckedRead<'_>, rows: &mut dyn RowSink) -> Result<()> {
        // With a limit, the sorter keeps only the first rows. Appending one changes no name and no order.
        let statement = read.step().statement();
        let limit = read.row_limit().filter(|_| statement.is_ordered && statement.takes_limit);
        let limited = limit.map(|rows| format!("{} LIMIT {rows}", read.step().sql()));
        let mut request = Request::new(limited.as_deref().unwrap_or(read.step().sql()), read.step().params(), rows);
        request.row_limit = read.row_limit();
        // Giving up just before the gate does lets the error name the lock.
        let patience = read.timeout() - read.timeout() / 10;
        self.worker.stream(rows, move |database, out| database.read(&request, patience, out)).await.map(drop)
    }

    async fn begin(self: Box<Self>, write: ApprovedWrite) -> Result<Box<dyn WriteTx>> {
        self.worker.wait_at_most(write.lock_timeout());
        Ok(Box::new(SqliteWrite::new(self.worker)))
    }

    async fn catalog(&mut self, query: CatalogQuery) -> Result<Catalog> {
        self.answer(query).await
    }

    fn canceller(&self) -> Box<dyn Cancel> {
        self.worker.canceller()
    }

    fn is_reusable(&self) -> bool {
        self.worker.is_idle()
    }
}
