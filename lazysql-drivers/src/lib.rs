//! The database drivers of lazysql, one cargo feature each.

#[cfg(any(feature = "mysql", feature = "sqlite"))]
mod collected;
#[cfg(any(feature = "mysql", feature = "sqlite"))]
mod create_table;
#[cfg(any(feature = "postgres", feature = "sqlite"))]
mod drive;
#[cfg(feature = "mssql")]
mod mssql;
#[cfg(feature = "mysql")]
mod mysql;
#[cfg(all(test, feature = "postgres", feature = "mysql", feature = "sqlite"))]
mod pasted;
#[cfg(feature = "postgres")]
mod postgres;
#[cfg(any(feature = "postgres", feature = "mysql"))]
mod probe;
#[cfg(any(feature = "postgres", feature = "mysql"))]
mod server_url;
#[cfg(any(feature = "postgres", feature = "mysql"))]
mod settings;
#[cfg(feature = "sqlite")]
mod sqlite;
#[cfg(any(feature = "postgres", feature = "mysql", feature = "mssql"))]
mod tls;

use lazysql_core::driver::Registry;
#[cfg(feature = "mssql")]
pub use mssql::MsSql;
#[cfg(feature = "mysql")]
pub use mysql::MySql;
#[cfg(feature = "postgres")]
pub use postgres::Postgres;
#[cfg(feature = "sqlite")]
pub use sqlite::Sqlite;

/// Every driver that this build has.
pub fn registry() -> Registry {
    let registry = Registry::default();
    #[cfg(feature = "postgres")]
    let registry = registry.with(Postgres);
    #[cfg(feature = "mysql")]
    let registry = registry.with(MySql);
    #[cfg(feature = "mssql")]
    let registry = registry.with(MsSql);
    #[cfg(feature = "sqlite")]
    let registry = registry.with(Sqlite);
    registry
}
