//! How a connection's name becomes a database that can be reached, and how connections are changed.
//!
//! [`Connections`] is the [`Resolver`](lazysql_core::config::Resolver) behind the `lazysql` command.

mod db_env;
pub mod doctor;
mod edit;
mod launch;
mod overview;
mod requests;
mod resolver;
mod secrets;
mod transfer;
mod trust;
mod tunnel;

pub use db_env::DbEnv;
pub use edit::{Changes, Password, Saved};
pub use overview::Entry;
pub use requests::{Consent, Pending};
pub use resolver::Connections;
pub use transfer::{ImportOptions, Imported, OnClash};
pub use trust::{CATALOG, Catalog, Grant};
