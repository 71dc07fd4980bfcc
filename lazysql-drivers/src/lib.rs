//! The database drivers of lazysql, one cargo feature each.

use lazysql_core::driver::Registry;

/// Every driver that this build has.
pub fn registry() -> Registry {
    let registry = Registry::default();
    registry
}
