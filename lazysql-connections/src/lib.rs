//! How a connection's name becomes a database that can be reached, and how connections are changed.
//!
//! [`Connections`] is the [`Resolver`](lazysql_core::config::Resolver) behind the `lazysql` command.

mod edit;
mod resolver;

pub use resolver::Connections;
