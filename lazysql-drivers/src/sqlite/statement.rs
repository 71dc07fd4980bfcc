//! Runs one statement, on the session's thread.

use std::time::Duration;

use lazysql_core::driver::{Access, Affected, RowSink};
use lazysql_core::{Code, Column, Result, Value};
use rusqlite::Statement;
use rusqlite::types::Value as Bound;

use super::authorizer::Seen;
use super::connect::Database;
use super::worker::Outbox;
use super::{quotes, values};

/// A statement that owns its parts, so that it can cross to the thread.
pub(super) struct Request {
    sql: String,
    params: Vec<Bound>,
    pub row_limit: Option<u64>,
}

impl Request {
    pub fn new<'a, 'v: 'a>(
        sql: &str,
        params: impl Iterator<Item = Option<&'a Value<'v>>>,
        sink: &mut dyn RowSink,
    ) -> Self {
        let params = params.map(|value| value.map_or(Bound::Null, |value| values::bound(value, sink))).collect();
        Self { sql: sql.to_owned(), params, row_limit: None }
    }

    /// Whether its first word is `keyword`. No keyword that starts a statement is the start of another.
    pub fn starts_with(&self, keyword: &str) -> bool {
        self.sql.get(..keyword.len()).is_some_and(|start| start.eq_ignore_ascii_case(keyword))
    }
}

fn columns(statement: &Statement<'_>) -> Vec<Column> {
    let describe = |column: rusqlite::Column<'_>| Column {
        name: column.name().to_owned(),
        type_name: column.decl_type().unwrap_or_default().to_owned(),
    };
    statement.columns().map(describe).collect()
}

impl Database {
    /// Runs a read on the file as it is now, waiting for a lock for at most `patience`.
    pub fn read(&mut self, request: &Request, patience: Duration, out: &mut Outbox) -> Result<Affected> {
        self.reopen_if_changed()?;
        self.brake.wait_at_most(patience);
        let outcome = self.prepare(request).and_then(|statement| self.run(statement, request, out));
        self.check_read().and(outcome)
    }

    pub fn prepare(&self, request: &Request) -> Result<Statement<'_>> {
        let is_explain = request.starts_with("EXPLAIN");
        *self.authorizer.seen() = Seen { is_explain, ..Seen::default() };
        let strict = quotes::in_backticks(&request.sql);
        // Neither of these runs against the file, so neither would notice that the schema has changed.
        if self.source.access == Access::Read && (is_explain || strict.is_some()) {
            self.load_schema().map_err(|cause| self.error(&cause))?;
        }
        if let Some(Err(cause)) = strict.map(|strict| self.connection.prepare(&strict)) {
            let mut error = self.error(&cause);
            if error.code == Code::UnknownColumn {
                if error.sql.offset.is_some_and(|at| request.sql.as_bytes().get(at) == Some(&b'"')) {
                    error.sql.hint = Some("Double quotes make a name; a string takes single quotes.".to_owned());
                }
                return Err(error);
            }
        }
        self.connection.prepare(&request.sql).map_err(|cause| self.error(&cause))
    }

    pub fn run(&self, mut statement: Statement<'_>, request: &Request, out: &mut Outbox) -> Result<Affected> {
        send_rows(&mut statement, request, out).map_err(|cause| self.error(&cause))?;
        let is_dml = ["INSERT", "REPLACE", "UPDATE", "DELETE", "WITH"].iter().any(|word| request.starts_with(word));
        Ok(Affected { rows: (is_dml && !statement.readonly()).then(|| self.connection.changes()) })
    }
}

fn send_rows(statement: &mut Statement<'_>, request: &Request, out: &mut Outbox) -> rusqlite::Result<()> {
    let mut rows = statement.query(rusqlite::params_from_iter(&request.params))?;
    let mut sent = 0;
    // The columns are read after the first step, which compiles the statement again if the schema has changed.
    while let Some(row) = rows.next()? {
        if sent == 0 {
            out.columns(columns(row.as_ref()));
        }
        out.row(row)?;
        sent += 1;
        if request.row_limit.is_some_and(|limit| sent >= limit) {
            break;
        }
    }
    drop(rows);
    if sent == 0 {
        out.columns(columns(statement));
    }
    Ok(())
}
