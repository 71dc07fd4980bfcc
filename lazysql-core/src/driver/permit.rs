//! The proofs that SQL passed the gate. Their constructors are private, so running unapproved SQL does not compile.

use std::time::Duration;

use crate::classify::Statement;
use crate::value::Value;

/// One statement with its parameters.
///
/// A transaction runs a step that the gate made. Other SQL can't become one:
///
/// ```
/// # use lazysql_core::{classify::Statement, driver::*};
/// async fn run(tx: &mut dyn WriteTx, step: Step<'_>, statement: &Statement, rows: &mut dyn RowSink) {
///     let _ = tx.execute(step, rows).await;
/// }
/// ```
///
/// ```compile_fail,E0308
/// # use lazysql_core::{classify::Statement, driver::*};
/// async fn run(tx: &mut dyn WriteTx, step: Step<'_>, statement: &Statement, rows: &mut dyn RowSink) {
///     let _ = tx.execute("DROP TABLE t", rows).await;
/// }
/// ```
///
/// ```compile_fail,E0624
/// # use lazysql_core::{classify::Statement, driver::*};
/// async fn run(tx: &mut dyn WriteTx, step: Step<'_>, statement: &Statement, rows: &mut dyn RowSink) {
///     let _ = tx.execute(Step::new("DROP TABLE t", statement, &[]), rows).await;
/// }
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Step<'a> {
    script: &'a str,
    statement: &'a Statement,
    params: &'a [Value<'static>],
}

impl<'a> Step<'a> {
    pub(crate) fn new(script: &'a str, statement: &'a Statement, params: &'a [Value<'static>]) -> Self {
        Self { script, statement, params }
    }

    /// The author's own text of the statement.
    pub fn sql(&self) -> &'a str {
        &self.script[self.statement.span.clone()]
    }

    /// What the classifier said of it.
    pub fn statement(&self) -> &'a Statement {
        self.statement
    }

    /// A value for each parameter slot in the engine's order; `None` for a numbered slot that the statement skips.
    pub fn params(&self) -> impl ExactSizeIterator<Item = Option<&'a Value<'static>>> + use<'a> {
        let params = self.params;
        self.statement.slots.iter().map(move |slot| slot.and_then(|index| params.get(index)))
    }
}

/// One statement that the gate found to be a read.
///
/// A session reads what the gate checked. A step of a write can't pass for that:
///
/// ```
/// # use lazysql_core::{classify::Statement, driver::*};
/// async fn run(session: &mut dyn Session, read: CheckedRead<'_>, step: Step<'_>, rows: &mut dyn RowSink) {
///     let _ = session.read(read, rows).await;
/// }
/// ```
///
/// ```compile_fail,E0624
/// # use lazysql_core::{classify::Statement, driver::*};
/// async fn run(session: &mut dyn Session, read: CheckedRead<'_>, step: Step<'_>, rows: &mut dyn RowSink) {
///     let _ = session.read(CheckedRead::new(step, None, read.timeout()), rows).await;
/// }
/// ```
#[derive(Debug, Clone, Copy)]
pub struct CheckedRead<'a> {
    step: Step<'a>,
    row_limit: Option<u64>,
    timeout: Duration,
    is_for_plan: bool,
}

impl<'a> CheckedRead<'a> {
    pub(crate) fn new(step: Step<'a>, row_limit: Option<u64>, timeout: Duration) -> Self {
        Self { step, row_limit, timeout, is_for_plan: false }
    }

    pub(crate) fn for_plan(self) -> Self {
        Self { is_for_plan: true, ..self }
    }

    /// Whether its plan is wanted. Only a driver whose [`Planner`](crate::plan::Planner) has no prefix needs to care.
    pub fn is_for_plan(&self) -> bool {
        self.is_for_plan
    }

    /// The statement and its parameters.
    pub fn step(&self) -> Step<'a> {
        self.step
    }

    /// The sink stops at this row at the latest, so the server needn't produce more. `None` is all of them.
    pub fn row_limit(&self) -> Option<u64> {
        self.row_limit
    }

    /// The gate's deadline. Give the server one too where it has one, so that a query dies with a killed process.
    pub fn timeout(&self) -> Duration {
        self.timeout
    }
}

/// The proof that a write has a recorded approval.
///
/// No write begins without one, and it can be neither made nor copied:
///
/// ```
/// # use lazysql_core::{classify::Statement, driver::*};
/// async fn run(session: Box<dyn Session>, write: ApprovedWrite) {
///     let _ = session.begin(write).await;
/// }
/// ```
///
/// ```compile_fail,E0624
/// # use lazysql_core::{classify::Statement, driver::*};
/// async fn run(session: Box<dyn Session>, write: ApprovedWrite) {
///     let _ = session.begin(ApprovedWrite::new(write.lock_timeout())).await;
/// }
/// ```
///
/// ```compile_fail,E0451
/// # use lazysql_core::{classify::Statement, driver::*};
/// async fn run(session: Box<dyn Session>, write: ApprovedWrite) {
///     let _ = session.begin(ApprovedWrite { lock_timeout: write.lock_timeout() }).await;
/// }
/// ```
///
/// ```compile_fail,E0599
/// # use lazysql_core::{classify::Statement, driver::*};
/// async fn run(session: Box<dyn Session>, write: ApprovedWrite) {
///     let _ = session.begin(write.clone()).await;
/// }
/// ```
#[derive(Debug)]
pub struct ApprovedWrite {
    lock_timeout: Duration,
}

impl ApprovedWrite {
    pub(crate) fn new(lock_timeout: Duration) -> Self {
        Self { lock_timeout }
    }

    /// The longest that a statement may wait for a lock, unless the script sets that itself.
    pub fn lock_timeout(&self) -> Duration {
        self.lock_timeout
    }
}
