//! Finds out why something doesn't work.

mod connection;

pub use connection::{ConnectionReport, Stage, Step};
use futures_util::{StreamExt, stream};
use lazysql_core::config::Connection;

use crate::Connections;

/// How many connections are tested at a time.
const AT_ONCE: usize = 32;

impl Connections {
    /// Tests several connections at a time, and keeps their order.
    pub async fn test_all(&self, connections: Vec<Connection>) -> Vec<ConnectionReport> {
        let tests = connections.into_iter().map(|connection| async move { self.test(&connection).await });
        stream::iter(tests.collect::<Vec<_>>()).buffered(AT_ONCE).collect().await
    }
}
