//! Work on a reading session, under the deadline.

use tokio_util::sync::CancellationToken;

use super::collect::Collector;
use super::pool::Lease;
use super::submit::Reader;
use super::{Gate, Request};
use crate::classify::{Analysis, Placement};
use crate::config::Connection;
use crate::driver::{CheckedRead, Step};
use crate::error::{Code, Error, Result};
use crate::response::{Paging, Response};

/// Something to do with a reading session. It changes nothing, so it can be run again.
pub(super) trait Job: Send {
    type Output: Send;

    fn run(&mut self, lease: &mut Lease) -> impl Future<Output = Result<Self::Output>> + Send;
}

impl Gate {
    /// Runs `job` until its deadline or cancellation, and once more if a pooled session turns out to be dead.
    pub(super) async fn reading<J: Job>(
        &self,
        connection: &Connection,
        cancel: &CancellationToken,
        mut job: J,
    ) -> Result<J::Output> {
        let timeout = connection.limits.query_timeout();
        let attempts = async {
            let mut is_retry = false;
            loop {
                let mut lease = self.lease(connection).await?;
                match tokio::time::timeout(timeout, job.run(&mut lease)).await {
                    Ok(Err(error)) if error.code == Code::ConnectionLost => {
                        let was_pooled = lease.was_pooled;
                        lease.discard();
                        if is_retry || !was_pooled {
                            return Err(error);
                        }
                        is_retry = true;
                    }
                    Err(_) => {
                        return Err(Error::new(Code::Timeout, format!("the read ran past {} ms", timeout.as_millis()))
                            .help("it was stopped; narrow the query, or ask the user to raise query_timeout_ms"));
                    }
                    // The server's own timeout may be the login's shorter one, so its words stand.
                    Ok(Err(error)) if error.code == Code::Timeout => return Err(error),
                    Ok(done) => {
                        lease.give_back();
                        return done;
                    }
                }
            }
        };
        let cancelled = || Err(Error::new(Code::Cancelled, "the call was cancelled").help("nothing changed"));
        tokio::select! {
            biased;
            done = attempts => done,
            () = cancel.cancelled() => cancelled(),
            () = self.0.closing.cancelled() => cancelled(),
        }
    }
}

/// Runs each statement, and keeps the rows that fit in an answer.
pub(super) struct Capped;

impl Reader for Capped {
    async fn read(
        &mut self,
        lease: &mut Lease,
        connection: &Connection,
        request: &Request,
        analysis: &Analysis,
    ) -> Result<Response> {
        let mut rows = Collector::new(&connection.limits, request.max_rows);
        for (index, statement) in analysis.statements.iter().enumerate() {
            if matches!(statement.placement, Placement::Begin | Placement::Commit) {
                continue;
            }
            rows.start(index, Some(Paging { offset: request.offset, is_ordered: statement.is_ordered }));
            let step = Step::new(&request.sql, statement, &request.params);
            let read = CheckedRead::new(step, Some(rows.row_limit()), connection.limits.query_timeout());
            let read = if request.is_for_plan { read.for_plan() } else { read };
            lease
                .session()?
                .read(read, &mut rows)
                .await
                .map_err(|error| locate(error, &request.sql, analysis, index))?;
            rows.end(None);
        }
        Ok(rows.finish())
    }
}

/// Places a driver's error in the author's text.
pub(super) fn locate(mut error: Error, sql: &str, analysis: &Analysis, index: usize) -> Error {
    let is_script = analysis.statements.len() > 1;
    error.sql.statement = is_script.then_some(index + 1);
    match (error.sql.offset.take().or(is_script.then_some(0)), analysis.statements.get(index)) {
        (Some(offset), Some(statement)) => error.at(sql, statement.span.start + offset),
        _ => error,
    }
}
