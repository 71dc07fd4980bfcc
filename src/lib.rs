//! The gate between AI coding tools and real databases. Reads run at once, a write waits for a human, and everything
//! is logged.
//!
//! ```
//! use lazysql::Status;
//! use lazysql::gate::{Gate, OnWrite, Request};
//! use lazysql::review::Decision;
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let dir = tempfile::tempdir()?;
//! # let (data, file) = (dir.path().join("data"), dir.path().join("shop.db"));
//! # std::fs::write(&file, "")?;
//! # let url = format!("sqlite:{}", file.display());
//! let gate = Gate::builder(lazysql::drivers::registry()).data_dir(data).url("shop", &url).build()?;
//!
//! let read = gate.submit(Request::new("SELECT 6 * 7")).await;
//! assert_eq!(read.results[0].rows, [[42.into()]]);
//!
//! let write = gate.submit(Request::new("CREATE TABLE notes (body text)").on_write(OnWrite::Propose)).await;
//! let review = gate.open_review(&write.review_id.unwrap(), None).await?;
//! // Show `review.sql()` and `review.impact()` to a human, and pass on what they say.
//! assert_eq!(gate.decide(&review, Decision::Approve).await?.status, Status::Ok);
//! # Ok(())
//! # }
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | Run SQL through the gate | [`gate::Gate`] |
//! | Ask a human in your own way | [`review::Approver`] |
//! | Judge or lint SQL without a database | [`dialect::Dialect`], [`lint`] |
//! | Add an engine | [`driver`] |
//!
//! The features `postgres`, `mysql`, `mssql` and `sqlite`, all on by default, each add a driver to
//! [`drivers::registry`]. `conformance` adds the suite that a driver must pass.

pub use lazysql_core::*;
pub use lazysql_drivers as drivers;
