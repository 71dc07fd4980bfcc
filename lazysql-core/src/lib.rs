//! The heart of lazysql: the SQL classifier and, with the default `gate` feature, the gate around it.

#[cfg(feature = "gate")]
pub mod catalog;
pub mod classify;
pub mod dialect;
#[cfg(feature = "gate")]
pub mod driver;
mod error;
pub mod text;
mod value;
#[cfg(feature = "gate")]
pub mod vet;

pub use error::{Code, Error, Result, SqlDetail};
pub use value::{Column, Value};
