//! Decides whether SQL is a read, a write or forbidden.

mod analysis;

pub use analysis::*;
