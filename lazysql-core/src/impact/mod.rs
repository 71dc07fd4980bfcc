//! What a write will do, found by reading only, and the guard that holds it to that.
//!
//! One survey finds the rows of a statement and of its cascades. It runs twice: on a reading session for the
//! reviewer, and with locks inside the write's transaction, where its rows are compared with the first and kept for an
//! undo. A dialect supplies a [`RowSql`] for the little that differs.

mod count;
pub(crate) mod db;
mod ddl;
pub(crate) mod guard;
mod history;
mod hooks;
pub(crate) mod image;
mod incoming;
mod merge;
pub(crate) mod plan;
pub(crate) mod preview;
mod report;
pub(crate) mod sample;
mod shape;
pub(crate) mod sql;
pub(crate) mod survey;
pub(crate) mod table;
mod total;
pub(crate) mod triggers;

pub use hooks::{Habits, RowSql, standard_literal};
pub use report::{Cascade, Cell, Change, Fate, Guard, Impact, Sample, Shown, Size, Stake, StatementImpact};
pub use total::Total;

use crate::error::{Code, Error};

/// The most rows of one write, with cascades, that are guarded by key and kept for an undo.
pub const MAX_ROWS: usize = 20_000;

/// The most bytes that those rows may hold.
pub const MAX_BYTES: usize = 64 << 20;

/// Why something can't be known, as a clause.
pub(crate) fn doubt(why: impl Into<String>) -> Error {
    Error::new(Code::NeedsReview, why)
}
