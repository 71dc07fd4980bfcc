//! An approved write, and the truth about what a rollback left.

use std::time::Duration;

use async_trait::async_trait;
use lazysql_core::driver::{Affected, Committed, Flow, RolledBack, RowSink, Step, WriteTx};
use lazysql_core::{Code, Error, Result};
use mysql_async::consts::StatusFlags;
use mysql_async::prelude::{Protocol, Queryable};
use mysql_async::{Conn, QueryResult, Row};

use super::batch::{Binary, Request};
use super::errors::{self, NO_SUCH_SAVEPOINT, NOT_PREPARABLE, NOT_ROLLED_BACK};
use super::link::Link;
use super::remains::Nature;
use super::results::{self, SHOW_WARNINGS};
use crate::collected::Collected;

/// Any commit forgets a savepoint, which is how a rollback learns that something committed on its own.
const MARK: &str = "SAVEPOINT lazysql_start";

/// Errors after which the server has rolled back the whole transaction: a changed row, a lock wait and a deadlock.
const ENDS_TRANSACTION: [u16; 3] = [1020, 1205, 1213];

/// Errors of COMMIT that leave its outcome open: one from the storage engine, and a kill.
const LEAVES_DOUBT: [u16; 2] = [1180, 1317];

const KEPT_BY_ENGINE: &str = "The server couldn't roll back the changes to a MyISAM, Aria, MEMORY or temporary table.";
const COMMITTED_EARLY: &str =
    "A statement committed the transaction by itself, so the changes up to there have stayed.";
const MAY_HAVE_COMMITTED: &str =
    "A routine may have committed before the transaction ended, and if so that has stayed.";

pub(super) struct MySqlWrite {
    link: Link,
    transaction: Option<Transaction>,
    /// The last statement, if it got as far as running.
    last: Option<Nature>,
    last_error: Option<u16>,
    overwrites: u64,
    /// A table that can't roll back, once the catalog has been asked.
    unprotected: Option<Option<String>>,
}

#[derive(Default)]
struct Transaction {
    is_marked: bool,
    changed_rows: bool,
    ran_others: bool,
    committed_early: bool,
}

impl MySqlWrite {
    pub async fn new(link: Link, lock_timeout: Duration) -> Result<Self> {
        let mut write =
            Self { link, transaction: None, last: None, last_error: None, overwrites: 0, unprotected: None };
        // The server counts whole seconds. A shorter wait that someone has chosen stays; InnoDB's default is 50.
        let seconds = lock_timeout.as_millis().div_ceil(1000);
        let rows =
            format!("IF(@@innodb_lock_wait_timeout = 50, {seconds}, LEAST(@@innodb_lock_wait_timeout, {seconds}))");
        let tables = format!("LEAST(@@lock_wait_timeout, {seconds})");
        let set = format!(
            "SET innodb_lock_wait_timeout = CAST({rows} AS UNSIGNED), lock_wait_timeout = CAST({tables} AS UNSIGNED)"
        );
        write.send(&set).await.map_err(|cause| errors::running("", &cause))?;
        Ok(write)
    }

    async fn send(&mut self, sql: &str) -> mysql_async::Result<()> {
        self.link.conn.get()?.query_drop(sql).await
    }

    /// Runs a statement by the route that keeps its text, parameters and rows exact.
    async fn run(&mut self, step: Step<'_>, sink: &mut dyn RowSink) -> Result<Affected> {
        let (request, is_mariadb) = (Request::of(step), self.link.server.is_mariadb);
        let nature = Nature::of(step, is_mariadb);
        let binary = (request.suits_binary() || nature.may_return_rows).then(|| request.binary(is_mariadb)).flatten();
        self.last = None;
        let outcome = if let Some(question) = request.as_diagnostic() {
            self.run_text(question, nature, sink).await
        } else if let Some(binary) = binary {
            self.link.check_size(&binary.sql)?;
            self.link.set_busy(true);
            self.run_binary(binary, nature, sink).await
        } else {
            let prepare = format!("SET {}; {}", request.variables(), Request::PREPARE);
            self.link.check_size(&prepare)?;
            self.link.set_busy(true);
            match self.send(&prepare).await {
                Ok(()) => self.run_text(&request.execute(), nature, sink).await,
                Err(cause) => Err(cause),
            }
        };
        let outcome = match outcome {
            // The server says this only once it has parsed the whole text as one statement.
            Err(cause) if errors::number(&cause) == Some(NOT_PREPARABLE) && self.last.is_none() => {
                self.run_text(request.sql, nature, sink).await
            }
            outcome => outcome,
        };
        self.link.set_busy(false);
        self.last_error = outcome.as_ref().err().and_then(errors::number);
        outcome.map_err(|cause| errors::running(request.sql, &cause))
    }

    /// Records that a statement is about to run, unless a cancellation came while it was being prepared.
    fn start(&mut self, nature: Nature) -> mysql_async::Result<&mut Conn> {
        if self.link.is_cancelled() {
            let (message, state) = ("the statement was cancelled".to_owned(), "70100".to_owned());
            return Err(mysql_async::Error::Server(mysql_async::ServerError { code: 1317, message, state }));
        }
        self.last = Some(nature);
        self.unprotected.take_if(|_| nature.picks_engine && self.transaction.is_none());
        if let Some(transaction) = &mut self.transaction {
            transaction.changed_rows |= nature.changes_rows;
            transaction.ran_others |= nature.runs_others;
        }
        self.link.conn.get()
    }

    async fn run_binary(
        &mut self,
        binary: Binary,
        nature: Nature,
        sink: &mut dyn RowSink,
    ) -> mysql_async::Result<Affected> {
        let is_mariadb = self.link.server.is_mariadb;
        let statement = self.link.conn.get()?.prep(binary.sql).await?;
        let result = self.start(nature)?.exec_iter(&statement, binary.params).await?;
        let (affected, overwrites) = deliver_all(result, nature, sink, is_mariadb).await?;
        self.overwrites = overwrites;
        self.note_warnings(sink).await;
        if let Ok(conn) = self.link.conn.get() {
            let _ = conn.close(statement).await;
        }
        Ok(affected)
    }

    async fn run_text(&mut self, sql: &str, nature: Nature, sink: &mut dyn RowSink) -> mysql_async::Result<Affected> {
        let is_mariadb = self.link.server.is_mariadb;
        let result = self.start(nature)?.query_iter(sql).await?;
        if results::would_round(&result) {
            sink.notice("WARNING: the server rounded this statement's FLOAT columns to six digits");
        }
        let (affected, overwrites) = deliver_all(result, nature, sink, is_mariadb).await?;
        self.overwrites = overwrites;
        self.note_warnings(sink).await;
        Ok(affected)
    }

    /// The statement has succeeded by now, so a failure here is left for the next call to meet.
    async fn note_warnings(&mut self, sink: &mut dyn RowSink) {
        let Ok(conn) = self.link.conn.get() else { return };
        let count = conn.get_warnings();
        let is_open =
            conn.last_ok_packet().is_some_and(|ok| ok.status_flags().contains(StatusFlags::SERVER_STATUS_IN_TRANS));
        if let Some(transaction) = &mut self.transaction {
            transaction.committed_early |=
                !is_open && transaction.changed_rows && self.last.is_some_and(|last| last.runs_others);
        }
        if count > 0
            && let Ok(mut result) = conn.query_iter(SHOW_WARNINGS).await
        {
            let _ = results::warnings(&mut result, count, sink).await;
        }
    }

    async fn kept_changes(&mut self) -> mysql_async::Result<bool> {
        let warnings = self.link.conn.get()?.query::<Row, _>("SHOW WARNINGS").await?;
        Ok(warnings.iter().any(|warning| matches!(warning.get_opt(1), Some(Ok(NOT_ROLLED_BACK)))))
    }

    async fn undo(&mut self, transaction: &Transaction) -> mysql_async::Result<Option<&'static str>> {
        let mut kept = self.kept_changes().await?;
        let is_mark_gone = match self.send(&format!("ROLLBACK TO {MARK}")).await {
            Err(cause) if errors::number(&cause) == Some(NO_SUCH_SAVEPOINT) => transaction.is_marked,
            Err(cause) if cause.is_fatal() => return Err(cause),
            _ => false,
        };
        self.send("ROLLBACK").await?;
        kept |= self.kept_changes().await?;
        let server_ended_it = self.last_error.is_some_and(|number| ENDS_TRANSACTION.contains(&number));
        Ok(if transaction.committed_early || is_mark_gone && !server_ended_it {
            Some(COMMITTED_EARLY)
        } else if kept {
            Some(KEPT_BY_ENGINE)
        } else {
            (is_mark_gone && transaction.ran_others).then_some(MAY_HAVE_COMMITTED)
        })
    }

    /// The server rolls back when a connection breaks, but can no longer say what it couldn't.
    fn after_loss(&self, transaction: &Transaction) -> RolledBack {
        match &self.unprotected {
            _ if transaction.committed_early => RolledBack::Partly(COMMITTED_EARLY.to_owned()),
            _ if transaction.ran_others => RolledBack::Unknown,
            Some(Some(table)) if transaction.changed_rows => RolledBack::Partly(format!(
                "The transaction was rolled back, but any change to a table that can't be, such as {table}, has stayed."
            )),
            _ => RolledBack::Yes,
        }
    }
}

/// Delivers every result set of a statement, and reads to its end whatever the sink wants.
/// It also gives the number of overwrites.
async fn deliver_all<P: Protocol>(
    mut result: QueryResult<'_, '_, P>,
    nature: Nature,
    sink: &mut dyn RowSink,
    is_mariadb: bool,
) -> mysql_async::Result<(Affected, u64)> {
    let (mut rows, mut overwrites) = (result.affected_rows(), 0);
    if !result.columns_ref().is_empty() {
        rows = 0;
    } else if nature.upserts {
        // A row that was replaced counts twice. The server gives the number of records unless there was just one.
        let info = result.info();
        rows = rows.min(info.split(' ').find_map(|word| word.parse().ok()).unwrap_or(1));
        overwrites = result.affected_rows() - rows;
    }
    while result.columns().is_some() {
        let (flow, delivered) = results::deliver(&mut result, sink, is_mariadb).await?;
        rows += delivered + if flow == Flow::Stop { results::skip(&mut result).await? } else { 0 };
    }
    result.drop_result().await?;
    Ok((Affected { rows: nature.changes_rows.then_some(rows) }, overwrites))
}

#[async_trait]
impl WriteTx for MySqlWrite {
    async fn open(&mut self, begin: Option<Step<'_>>) -> Result<()> {
        let failed = |cause| errors::running("", &cause);
        self.last = None;
        if self.unprotected.is_none() {
            let conn = self.link.conn.get().map_err(failed)?;
            let table = conn.query_first::<Row, _>(include_str!("no_rollback.sql")).await.map_err(failed)?;
            self.unprotected = Some(table.and_then(|table| table.get_opt(0)?.ok()));
        }
        // Unlike START TRANSACTION this keeps a script's LOCK TABLES, and still holds after a routine commits.
        self.send("SET autocommit = 0").await.map_err(failed)?;
        if let Some(begin) = begin {
            let begun = self.run(begin, &mut Collected::default()).await;
            self.last = None;
            begun?;
        }
        self.transaction = Some(Transaction::default());
        Ok(())
    }

    async fn execute(&mut self, step: Step<'_>, rows: &mut dyn RowSink) -> Result<Affected> {
        // Settings come first, since SET TRANSACTION is refused once a transaction has begun.
        if self.transaction.as_ref().is_some_and(|open| !open.is_marked) && !step.statement().is_setting {
            self.send(MARK).await.map_err(|cause| errors::running("", &cause))?;
            self.transaction.iter_mut().for_each(|open| open.is_marked = true);
        }
        self.run(step, rows).await
    }

    fn overwrites(&self) -> u64 {
        self.overwrites
    }

    async fn commit(&mut self) -> Committed {
        let Err(cause) = self.send("COMMIT AND NO CHAIN NO RELEASE").await else {
            self.transaction = None;
            // If this fails the connection is gone, and the next statement will say so.
            let _ = self.send("SET autocommit = 1").await;
            return Committed::Yes;
        };
        self.last_error = errors::number(&cause);
        let error = errors::running("", &cause);
        if error.code == Code::ConnectionLost || self.last_error.is_some_and(|number| LEAVES_DOUBT.contains(&number)) {
            return Committed::Unknown(error);
        }
        match self.rollback().await {
            RolledBack::Yes => Committed::No(error),
            RolledBack::Partly(what) => {
                Committed::Unknown(Error { message: format!("{}. {what}", error.message), ..error })
            }
            RolledBack::Unknown => Committed::Unknown(error),
        }
    }

    async fn rollback(&mut self) -> RolledBack {
        // After a dropped call the next answer would be that call's.
        if self.link.is_busy() {
            self.link.conn.close();
        }
        // A kill that came too late for its statement hits the next one, so let that be one that doesn't matter.
        if self.link.is_cancelled() {
            let _ = self.send("DO 0").await;
        }
        let partly = |what: Option<&str>| what.map_or(RolledBack::Yes, |what| RolledBack::Partly(what.to_owned()));
        match (self.transaction.take(), self.last) {
            (Some(transaction), _) => {
                self.undo(&transaction).await.map_or_else(|_| self.after_loss(&transaction), partly)
            }
            (None, None) => RolledBack::Yes,
            (None, Some(last)) => self.send("ROLLBACK").await.map_or(RolledBack::Unknown, |()| partly(last.if_failed)),
        }
    }
}
