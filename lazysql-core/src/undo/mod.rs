//! Takes back an applied write.
//!
//! The guard keeps each row that a write changes, as it was and as it became. An undo is an ordinary review, whose SQL
//! is made from those rows. Inside its own transaction it first checks that they are still as the write left them,
//! and last that they are as they were before it.

mod check;
mod data;
mod limits;
mod order;
mod script;
mod stamps;

pub(crate) use check::{Reversal, Standing};
pub use data::UndoData;
pub(crate) use data::{RowChange, Touched};
pub(crate) use limits::{displaced, held_by_children, obstacle, refilled, unfit};

/// For how many days a write can be undone. After that its rows are deleted from the store.
pub const KEPT_DAYS: u16 = 7;
