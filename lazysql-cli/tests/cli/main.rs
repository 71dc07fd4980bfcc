//! Drives the real binary as its users do: from a shell, at a terminal, and as an MCP client.

#![cfg(unix)]
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod apply;
mod config;
mod connecting;
mod connections;
mod crashes;
#[cfg(all(feature = "mssql", feature = "postgres", feature = "mysql"))]
mod discovery;
mod doctor;
mod elicitation;
mod explore;
mod faults;
mod formats;
mod hardened;
mod harness;
mod lint;
mod load;
mod log;
mod mcp;
#[cfg(feature = "mssql")]
mod mssql;
mod policy;
mod register;
mod retention;
mod schema;
mod shell;
mod sizes;
mod undo;
