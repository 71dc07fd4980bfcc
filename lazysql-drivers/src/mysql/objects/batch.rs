//! Several of the driver's own queries in one round trip.

use lazysql_core::Result;
use mysql_async::prelude::Queryable;
use mysql_async::{Error as Cause, Row, Value};

use crate::mysql::errors;
use crate::mysql::session::MySqlSession;

/// One query's rows as text, which is empty for NULL.
pub(super) type Rows = Vec<Vec<String>>;

/// What `SHOW CREATE` says of something that is missing, can't be named, or is hidden from the login.
const NOTHING_TO_SHOW: [u16; 14] = [1044, 1046, 1049, 1059, 1102, 1103, 1109, 1142, 1143, 1146, 1300, 1305, 1356, 1370];

/// A cell of the first row, unless it is empty.
pub(super) fn cell(rows: &Rows, column: usize) -> Option<&str> {
    rows.first()?.get(column).map(String::as_str).filter(|text| !text.is_empty())
}

fn texts(row: Row) -> Vec<String> {
    let text = |value| match value {
        Value::Bytes(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
        _ => String::new(),
    };
    row.unwrap().into_iter().map(text).collect()
}

impl MySqlSession {
    pub(super) fn has_database(&mut self) -> bool {
        self.link.conn.get().is_ok_and(|conn| conn.opts().db_name().is_some())
    }

    /// The rows of each query, and then of each `SHOW CREATE`, which are none if it has nothing to show.
    pub(super) async fn run_all(&mut self, queries: &[String], shows: &[String]) -> Result<Vec<Rows>> {
        let all: Vec<_> = queries.iter().chain(shows).map(String::as_str).collect();
        let mut results = Vec::new();
        while results.len() < all.len() {
            self.link.set_busy(true);
            let ran = self.run_batch(&all[results.len()..], &mut results).await;
            if let Err(cause) = &ran {
                // An error skips the rest of its batch, and so the end of the transaction.
                let conn = self.link.conn.get().map_err(|cause| errors::lost(&cause))?;
                if cause.is_fatal() || conn.query_drop("ROLLBACK; START TRANSACTION READ ONLY").await.is_err() {
                    self.link.conn.close();
                    return Err(errors::lost(cause));
                }
            }
            self.link.set_busy(false);
            match ran {
                Err(Cause::Server(error))
                    if (queries.len()..all.len()).contains(&results.len()) && NOTHING_TO_SHOW.contains(&error.code) =>
                {
                    results.push(Vec::new());
                }
                ran => ran.map_err(|cause| errors::running("", &cause))?,
            }
        }
        Ok(results)
    }

    async fn run_batch(&mut self, queries: &[&str], results: &mut Vec<Rows>) -> mysql_async::Result<()> {
        // The last read's row limit and deadline are still set, and MySQL would keep a table's size for a day.
        let deadline = match self.link.server.is_mariadb {
            true => "max_statement_time = 60",
            false => "max_execution_time = 60000 /*!80003 , information_schema_stats_expiry = 0 */",
        };
        let set = format!("SET NAMES utf8mb4, sql_select_limit = {}, {deadline}", u64::MAX);
        let batch = format!("{set};\n{};\nROLLBACK AND CHAIN", queries.join(";\n"));
        self.pinned = None;
        let mut result = self.link.conn.get()?.query_iter(batch).await?;
        result.next().await?;
        for _ in queries {
            let mut rows = Vec::new();
            while let Some(row) = result.next().await? {
                rows.push(texts(row));
            }
            results.push(rows);
        }
        result.drop_result().await
    }
}
