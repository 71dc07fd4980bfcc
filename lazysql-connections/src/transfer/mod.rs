//! All of the user's connections as one JSON file. These calls block, on the disk and on the keyring.

mod export;
mod import;
mod lazy_sql;

pub(crate) use export::keys;
pub use import::{ImportOptions, Imported, OnClash};

const VERSION: u64 = 1;
