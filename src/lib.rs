//! The gate between AI coding tools and real databases.

pub use lazysql_core::*;
pub use lazysql_drivers as drivers;
