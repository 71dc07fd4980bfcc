//! The database drivers of lazysql, one cargo feature each.

#[cfg(feature = "postgres")]
mod postgres;
#[cfg(any(feature = "postgres", feature = "mysql"))]
mod server_url;
#[cfg(any(feature = "postgres", feature = "mysql"))]
mod tls;

use lazysql_core::driver::Registry;
#[cfg(feature = "postgres")]
pub use postgres::Postgres;

/// Every driver that this build has.
pub fn registry() -> Registry {
    let registry = Registry::default();
    #[cfg(feature = "postgres")]
    let registry = registry.with(Postgres);
    registry
}
