//! The record of everything that the gate did.

mod append;
mod event;
mod folder;
mod prune;
mod search;

use async_trait::async_trait;
pub use event::{Event, Kind};
pub use folder::LogFolder;
pub(crate) use folder::day_of;
pub use search::{Filter, Place};

use crate::error::Result;

/// Where events go.
#[async_trait]
pub trait AuditSink: Send + Sync {
    /// Records one event; a [`Kind::Intent`] durably, before it returns.
    ///
    /// On an error the gate runs no write and returns no rows.
    async fn record(&self, event: &Event<'_>) -> Result<()>;
}
