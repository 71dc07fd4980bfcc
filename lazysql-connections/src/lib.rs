//! How a connection's name becomes a database that can be reached, and how connections are changed.
//!
//! [`Connections`] is the [`Resolver`](lazysql_core::config::Resolver) behind the `lazysql` command.

mod db_env;
pub mod doctor;
mod edit;
mod resolver;

pub use db_env::DbEnv;
pub use resolver::Connections;
