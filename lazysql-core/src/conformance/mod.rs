//! The promises that every driver keeps, as checks against a real database.
//!
//! Implement [`Engine`], and call [`run`] from a test. An engine with a server also implements [`ServerEngine`], and
//! calls [`run_with_server`]. `examples/custom_driver/tests/driver.rs` is a whole example.
//!
//! For one named test per check, [`each_check!`](crate::each_check) hands out the same list.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a check fails by panicking, like any test")]

pub mod credulous;
pub mod crud;
mod engine;
mod harness;
mod list;
pub mod proxy;
pub mod reads;
mod runner;
pub mod servers;
pub mod writes;

pub use engine::{Engine, ServerEngine};
pub use harness::{Client, Db, has, ok, says};
pub use runner::{Report, run, run_with_server};
