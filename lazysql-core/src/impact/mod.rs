//! What a write will do, found by reading only.

mod report;

pub use report::{Cascade, Cell, Change, Fate, Guard, Impact, Sample, Shown, Size, Stake, StatementImpact};
