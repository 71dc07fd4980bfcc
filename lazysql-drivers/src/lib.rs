//! The database drivers of lazysql, one cargo feature each.

#[cfg(any(feature = "postgres", feature = "mysql"))]
mod server_url;
#[cfg(any(feature = "postgres", feature = "mysql"))]
mod tls;

use lazysql_core::driver::Registry;

/// Every driver that this build has.
pub fn registry() -> Registry {
    let registry = Registry::default();
    registry
}
