//! The heart of lazysql: the SQL classifier and, with the default `gate` feature, the gate around it.

#[cfg(feature = "gate")]
pub mod audit;
#[cfg(feature = "gate")]
pub mod catalog;
pub mod classify;
#[cfg(feature = "gate")]
pub mod config;
#[cfg(feature = "gate")]
pub mod config_edit;
#[cfg(feature = "conformance")]
pub mod conformance;
#[cfg(feature = "gate")]
pub mod crud;
pub mod dialect;
#[cfg(feature = "gate")]
pub mod driver;
mod error;
#[cfg(feature = "gate")]
pub mod gate;
#[cfg(feature = "gate")]
pub mod impact;
pub mod lint;
#[cfg(feature = "gate")]
pub mod plan;
#[cfg(feature = "gate")]
pub mod policy;
#[cfg(feature = "gate")]
pub mod render;
#[cfg(feature = "gate")]
mod response;
#[cfg(feature = "gate")]
pub mod retention;
#[cfg(feature = "gate")]
pub mod review;
pub mod rules;
#[cfg(feature = "gate")]
pub mod schema;
#[cfg(feature = "gate")]
pub mod storage;
mod syntax;
pub mod text;
#[cfg(feature = "gate")]
pub mod undo;
mod value;
#[cfg(feature = "gate")]
pub mod vet;

pub use error::{Code, Error, Result, SqlDetail};
#[cfg(feature = "gate")]
pub use response::{Cut, Edit, Finished, Paging, Response, ResultSet, Status};
pub use value::{Column, Value, params_from_json};
