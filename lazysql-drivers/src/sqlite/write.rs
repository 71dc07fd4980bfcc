//! An approved write.

use async_trait::async_trait;
use lazysql_core::driver::{Affected, Committed, RolledBack, RowSink, Step, WriteTx};
use lazysql_core::{Code, Error, Result};
use rusqlite::config::DbConfig;
use rusqlite::limits::Limit;

use super::connect::Database;
use super::statement::Request;
use super::worker::{Outbox, Worker};

pub(super) struct SqliteWrite {
    worker: Worker,
    /// The BEGIN, until the first statement takes it along. Waiting for the lock is then part of what can be cancelled.
    begin: Option<String>,
    is_open: bool,
}

impl SqliteWrite {
    pub fn new(worker: Worker) -> Self {
        Self { worker, begin: None, is_open: false }
    }
}

#[async_trait]
impl WriteTx for SqliteWrite {
    async fn open(&mut self, begin: Option<Step<'_>>) -> Result<()> {
        // A deferred transaction that reads first can't wait for the write lock later.
        let own = begin.map(|step| step.sql()).filter(|sql| sql.to_ascii_uppercase().contains("EXCLUSIVE"));
        self.begin = Some(own.unwrap_or("BEGIN IMMEDIATE").to_owned());
        self.is_open = true;
        Ok(())
    }

    async fn execute(&mut self, step: Step<'_>, rows: &mut dyn RowSink) -> Result<Affected> {
        // A script's own timeout is for the wait at BEGIN too.
        let sets_patience = step.statement().is_setting && step.sql().to_ascii_lowercase().contains("busy_timeout");
        let (begin, request) = (self.begin.take_if(|_| !sets_patience), Request::new(step.sql(), step.params(), rows));
        self.worker.stream(rows, move |database, out| database.write(begin.as_deref(), &request, out)).await
    }

    async fn commit(&mut self) -> Committed {
        self.is_open = false;
        if self.begin.take().is_some() {
            return Committed::Yes;
        }
        self.worker.call(Database::commit).await.unwrap_or_else(Committed::Unknown)
    }

    async fn rollback(&mut self) -> RolledBack {
        // What SQLite runs outside a transaction (VACUUM, a PRAGMA) happens whole or not at all.
        match self.worker.call(Database::roll_back).await {
            Err(_) if !self.is_open => RolledBack::Unknown,
            _ => RolledBack::Yes,
        }
    }
}

impl Database {
    fn write(&self, begin: Option<&str>, request: &Request, out: &mut Outbox) -> Result<Affected> {
        self.check_in_place()?;
        if let Some(begin) = begin {
            self.connection.execute(begin, []).map_err(|cause| self.error(&cause))?;
        }
        let scratch_files = i32::from(request.starts_with("VACUUM"));
        self.connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, scratch_files).map_err(|cause| self.error(&cause))?;
        let statement = self.prepare(request)?;
        let dropped = self.authorizer.seen().dropped_table.take();
        if let Some(table) = dropped.filter(|_| !request.starts_with("EXPLAIN")) {
            self.refuse_cascade(&table)?;
        }
        let outcome = self.run(statement, request, out);
        self.check_in_place().and(outcome)
    }

    /// With foreign keys on, DROP TABLE first deletes every row, and the children's rows go with them.
    fn refuse_cascade(&self, table: &str) -> Result<()> {
        let children = self.children_at_risk(table).map_err(|cause| self.error(&cause))?;
        if children.is_empty() {
            return Ok(());
        }
        let cause = format!("dropping `{table}` would delete or change rows of `{}`", children.join("`, `"));
        Err(Error::new(Code::SqlError, cause).help(
            "to rebuild the table and keep those rows, start the script with `PRAGMA foreign_keys = OFF`; \
             to lose them, delete them first",
        ))
    }

    fn children_at_risk(&self, table: &str) -> rusqlite::Result<Vec<String>> {
        let mut children = Vec::new();
        if self.connection.db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_FKEY)? {
            let mut keys = self.connection.prepare(include_str!("cascades.sql"))?;
            for key in keys.query_map([table], |row| <(String, String)>::try_from(row))? {
                let (child, any_row) = key?;
                if !children.contains(&child) && self.connection.prepare(&any_row)?.exists([])? {
                    children.push(child);
                }
            }
        }
        Ok(children)
    }

    fn commit(&self) -> Committed {
        let commit = || self.connection.execute_batch("COMMIT").map_err(|cause| self.error(&cause));
        if let Err(error) = self.check_in_place().and_then(|()| commit()) {
            // A deferred constraint or a lock leaves the transaction open. After an I/O error nobody can tell.
            if self.connection.is_autocommit() && error.code != Code::Cancelled {
                return Committed::Unknown(error);
            }
            self.roll_back();
            return Committed::No(error);
        }
        self.check_in_place().map_or_else(Committed::Unknown, |()| Committed::Yes)
    }

    fn roll_back(&self) {
        // This fails if `OR ROLLBACK` or an interrupt already did it. Whatever else fails, closing the file does it.
        let _ = self.connection.execute_batch("ROLLBACK");
    }
}

#[cfg(test)]
mod tests {
    use lazysql_core::driver::Access;

    use super::*;
    use crate::collected::Collected;
    use crate::sqlite::connect::Source;

    #[tokio::test]
    async fn a_write_reaches_no_other_file_whatever_the_classifier_says() {
        let dir = tempfile::tempdir().unwrap();
        let [file, other] = ["a.db", "b.db"].map(|name| dir.path().join(name).display().to_string());
        std::fs::write(&file, "").unwrap();
        let source = Source::new(&crate::sqlite::url::parse(&file).unwrap(), Access::Write).unwrap();
        let mut worker = Worker::start(source).await.unwrap();
        for (sql, runs) in [
            ("CREATE TABLE t (a)", true),
            (&format!("VACUUM INTO '{other}'"), false),
            ("VACUUM", true),
            (&format!("ATTACH '{other}' AS other"), false),
            (&format!("ATTACH '{other}' || '' AS other"), false),
            ("ATTACH '' AS other", false),
            ("SELECT load_extension('absent')", false),
            ("PRAGMA temp_store_directory = '.'", false),
        ] {
            let mut rows = Collected::default();
            let request = Request::new(sql, std::iter::empty(), &mut rows);
            let outcome = worker.stream(&mut rows, move |database, out| database.write(None, &request, out)).await;
            assert_eq!(outcome.is_ok(), runs, "{sql}: {outcome:?}");
        }
        assert!(!std::fs::exists(other).unwrap());
    }
}
