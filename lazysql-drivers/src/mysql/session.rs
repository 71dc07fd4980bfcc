//! The reading session: one round trip for each read, inside a transaction that is already open and read-only.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use lazysql_core::catalog::{Catalog, CatalogQuery};
use lazysql_core::driver::{ApprovedWrite, Cancel, CheckedRead, Flow, Login, RowSink, ServerInfo, Session, WriteTx};
use lazysql_core::{Code, Error, Result};
use mysql_async::prelude::{Protocol, Queryable};
use mysql_async::{DriverError, QueryResult};
use tokio::time::timeout;

use super::batch::{Binary, Request};
use super::errors;
use super::link::{Canceller, Killer, Link};
use super::results::{self, SHOW_WARNINGS};
use super::write::MySqlWrite;

/// Lets go of the read's snapshot and locks, and opens the next read-only transaction.
const END_READ: &str = "ROLLBACK AND CHAIN";

/// How long rows that nobody wants may keep coming before the query is killed.
const DRAIN_PATIENCE: Duration = Duration::from_millis(50);

/// The server's deadline comes after the gate's, because an interrupted `SLEEP()` returns a value on MySQL.
const DEADLINE_MARGIN: Duration = Duration::from_secs(1);

pub(super) struct MySqlSession {
    pub link: Link,
    /// The connection's user variables, as further assignments of a `SET`.
    pub variables: String,
    /// On MariaDB, the `SET` that the last batch ended with, if nothing has run since.
    pub pinned: Option<String>,
}

/// How a read's first pass ended.
struct Pass {
    /// Nothing was delivered, because text would round a FLOAT.
    would_round: bool,
    end: End,
}

#[derive(Clone, Copy, PartialEq)]
enum End {
    /// The batch ran to its end, and so ended the transaction.
    Complete,
    /// The query was killed, or failed after the last row that anybody wanted.
    Cut,
    /// The query was killed with rows still on their way, so the connection is of no more use.
    Stuck,
}

impl MySqlSession {
    pub async fn run(
        &mut self,
        request: &Request<'_>,
        row_limit: Option<u64>,
        deadline: Duration,
        sink: &mut dyn RowSink,
    ) -> Result<()> {
        let pins = self.pins(row_limit, deadline);
        let (batch, leading) = self.batch(request, &pins);
        self.link.check_size(&batch)?;
        self.link.set_busy(true);
        let pass = self.read_text(&batch, leading, sink).await;
        let pass = self.settle(request, pass).await?;
        self.pinned = (pass.end == End::Complete && !pass.would_round).then_some(pins);
        if pass.would_round {
            let Some(binary) = request.binary(self.link.server.is_mariadb) else {
                return Err(Error::new(Code::SqlError, "this statement's FLOAT column would arrive rounded")
                    .help("select it as CAST(… AS DOUBLE)"));
            };
            self.link.set_busy(true);
            let pass = self.read_binary(binary, sink).await;
            self.settle(request, pass).await?;
        }
        Ok(())
    }

    /// A stored function can change the session's character set and variables, so they are set between any two reads.
    fn pins(&self, row_limit: Option<u64>, deadline: Duration) -> String {
        let rows = row_limit.unwrap_or(u64::MAX);
        let deadline = deadline.saturating_add(DEADLINE_MARGIN).min(Duration::from_millis(u32::MAX.into()));
        let set = format!("SET NAMES utf8mb4, sql_select_limit = {rows}{}", self.variables);
        match self.link.server.is_mariadb {
            true => format!("{set}, max_statement_time = {}e-3", deadline.as_millis()),
            false => format!("{set}, max_execution_time = {}", deadline.as_millis()),
        }
    }

    /// The text of a read, and how many results come before its own.
    fn batch(&mut self, request: &Request<'_>, pins: &str) -> (String, usize) {
        if !self.link.server.is_mariadb {
            let (set, prepare, run, forget) =
                (request.variables(), Request::PREPARE, request.execute(), request.forget());
            return (format!("{pins}, {set}; {prepare}; {run}; {SHOW_WARNINGS}; {forget} {END_READ}"), 2);
        }
        // The server pins for the next read while this one's rows are on their way.
        let read = format!("{}; {SHOW_WARNINGS}; {END_READ}; {pins}", request.immediate());
        if self.pinned.take().as_deref() == Some(pins) { (read, 0) } else { (format!("{pins}; {read}"), 1) }
    }

    async fn read_text(&mut self, batch: &str, leading: usize, sink: &mut dyn RowSink) -> mysql_async::Result<Pass> {
        let Link { conn, server, killer } = &mut self.link;
        let mut result = conn.get()?.query_iter(batch).await?;
        for _ in 0..leading {
            results::skip(&mut result).await?;
        }
        let would_round = results::would_round(&result);
        let has_more = would_round || results::deliver(&mut result, sink, server.is_mariadb).await?.0 == Flow::Stop;
        let end = if has_more { cut(&mut result, killer, would_round).await } else { End::Complete };
        if end != End::Complete {
            return Ok(Pass { would_round, end });
        }
        let count = if would_round { 0 } else { result.warnings() };
        results::warnings(&mut result, count, sink).await?;
        result.drop_result().await?;
        Ok(Pass { would_round, end })
    }

    async fn read_binary(&mut self, binary: Binary, sink: &mut dyn RowSink) -> mysql_async::Result<Pass> {
        let Link { conn, server, killer } = &mut self.link;
        let conn = conn.get()?;
        let statement = conn.prep(binary.sql).await?;
        let read = async {
            let mut result = conn.exec_iter(&statement, binary.params).await?;
            let (flow, _) = results::deliver(&mut result, sink, server.is_mariadb).await?;
            let end = if flow == Flow::Stop { cut(&mut result, killer, false).await } else { End::Complete };
            if end == End::Complete {
                let count = result.warnings();
                result.drop_result().await?;
                let mut result = conn.query_iter(format!("{SHOW_WARNINGS}; {END_READ}")).await?;
                results::warnings(&mut result, count, sink).await?;
                result.drop_result().await?;
            }
            Ok(Pass { would_round: false, end })
        };
        let pass: mysql_async::Result<Pass> = read.await;
        if is_alive(&pass) {
            conn.close(statement).await?;
        }
        pass
    }

    /// Leaves the connection ready for the next read, or closed.
    async fn settle(&mut self, request: &Request<'_>, pass: mysql_async::Result<Pass>) -> Result<Pass> {
        let recovered = match &pass {
            Ok(Pass { end: End::Complete, .. }) => Ok(()),
            _ if !is_alive(&pass) => Err(DriverError::ConnectionClosed.into()),
            // An error skips the rest of its batch.
            _ => self.end_read(request).await,
        };
        if recovered.is_err() {
            self.link.conn.close();
        }
        self.link.set_busy(false);
        pass.map_err(|cause| match recovered {
            Ok(()) => errors::reading(request.sql, &cause),
            Err(_) => errors::lost(&cause),
        })
    }

    async fn end_read(&mut self, request: &Request<'_>) -> mysql_async::Result<()> {
        // A deadlock ends the transaction, so a new one is opened by name.
        let end = format!("{} ROLLBACK; START TRANSACTION READ ONLY", request.forget());
        let conn = self.link.conn.get()?;
        match conn.query_drop(&end).await {
            // A kill that came too late for its query hits the next statement.
            Err(mysql_async::Error::Server(_)) => conn.query_drop(&end).await,
            ended => ended,
        }
    }
}

fn is_alive(pass: &mysql_async::Result<Pass>) -> bool {
    pass.as_ref().map_or_else(|cause| !cause.is_fatal(), |pass| pass.end != End::Stuck)
}

/// Gets past the rest of the current result, which is millions of rows if a LIMIT overrides `sql_select_limit`.
///
/// Megabytes of them can be on their way by the time of a kill. They are read only if the connection `is_needed`.
async fn cut<P: Protocol>(result: &mut QueryResult<'_, '_, P>, killer: &Killer, is_needed: bool) -> End {
    let mut rest = pin!(results::skip(result));
    let ended = match timeout(DRAIN_PATIENCE, &mut rest).await {
        Ok(Ok(_)) => return End::Complete,
        Ok(failed) => failed,
        Err(_) => {
            killer.kill().await;
            if !is_needed {
                return End::Stuck;
            }
            rest.await
        }
    };
    if ended.is_err_and(|cause| cause.is_fatal()) { End::Stuck } else { End::Cut }
}

#[async_trait]
impl Session for MySqlSession {
    fn server(&self) -> &ServerInfo {
        &self.link.server.info
    }

    async fn login(&mut self) -> Result<Login> {
        super::login::describe(self).await
    }

    async fn read(&mut self, read: CheckedRead<'_>, rows: &mut dyn RowSink) -> Result<()> {
        // The server would plan for the cap, and so show a plan that the query itself doesn't get.
        let is_plan = ["EXPLAIN", "DESC", "ANALYZE"].iter().any(|verb| read.step().statement().kind.starts_with(verb));
        // `sql_select_limit` would also cut the cursors inside a stored function, and so change its value.
        let can_limit = !is_plan && !read.step().statement().may_run_stored_code;
        self.run(&Request::of(read.step()), read.row_limit().filter(|_| can_limit), read.timeout(), rows).await
    }

    async fn begin(self: Box<Self>, write: ApprovedWrite) -> Result<Box<dyn WriteTx>> {
        Ok(Box::new(MySqlWrite::new(self.link, write.lock_timeout()).await?))
    }

    async fn catalog(&mut self, query: CatalogQuery) -> Result<Catalog> {
        self.answer(query).await
    }

    fn canceller(&self) -> Box<dyn Cancel> {
        Box::new(Canceller(Arc::clone(&self.link.killer)))
    }

    fn is_reusable(&self) -> bool {
        self.link.conn.is_open() && !self.link.is_busy() && !self.link.is_cancelled()
    }
}
