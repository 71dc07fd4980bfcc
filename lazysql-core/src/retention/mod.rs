//! For how long the log and the reviews are kept, and how much of the disk they take.
//!
//! There is no daemon. A gate that lives for long [sweeps](sweep) its data folder on a thread of its own; a program
//! that ends within seconds calls that itself when it [is due](is_due).

mod ages;
mod sweep;
mod sweeper;
mod usage;

pub use ages::is_due;
pub use sweep::{Swept, Timing, sweep};
pub(crate) use sweeper::Sweeper;
pub use usage::Usage;

pub use crate::config::Retention;
