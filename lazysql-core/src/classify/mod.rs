//! Decides whether SQL is a read, a write or forbidden.
//!
//! The machinery here is the same for every engine. A dialect brings a [`Grammar`]: a lexicon, its word lists, and a
//! judgement of its own statements. Its `Dialect::analyze` is then one call to [`analyze`].

mod analysis;
pub mod body;
pub(crate) mod calls;
pub mod databases;
mod grammar;
pub mod grounds;
mod hazards;
pub mod lex;
#[cfg(feature = "gate")]
pub(crate) mod passwords;
pub mod query;
pub mod references;
mod script;
pub(crate) mod secrets;
mod size;
mod slots;
#[cfg(test)]
mod tests;
mod verdict;
mod vocabulary;

pub use analysis::*;
pub use grammar::{Grammar, Hazard, Secret, Tables};
pub use script::{MAX_STATEMENTS, analyze, statements};
pub use size::MAX_CHAIN;
pub use verdict::{Role, Verdict};
pub use vocabulary::Vocabulary;
