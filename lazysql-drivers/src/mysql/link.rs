//! A connection, and the means to stop what it runs.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use async_trait::async_trait;
use futures_util::FutureExt;
use lazysql_core::driver::Cancel;
use lazysql_core::{Code, Error, Result};
use mysql_async::prelude::Queryable;
use mysql_async::{Conn, DriverError, Opts};

use super::pins::{IDENTITY, Server};

const KILL_PATIENCE: Duration = Duration::from_secs(5);

pub(super) struct Link {
    pub conn: Closing,
    pub server: Server,
    pub killer: Arc<Killer>,
}

impl Link {
    pub fn new(conn: Conn, server: Server) -> Self {
        let killer = Killer {
            options: conn.opts().clone(),
            id: conn.id(),
            server: server.identity.clone(),
            is_busy: AtomicBool::new(false),
            is_cancelled: AtomicBool::new(false),
        };
        Self { conn: Closing(Some(conn)), server, killer: Arc::new(killer) }
    }

    /// Marks the start and the end of a call. One that is dropped never ends, so its connection is never used again.
    pub fn set_busy(&self, is_busy: bool) {
        self.killer.is_busy.store(is_busy, SeqCst);
    }

    pub fn is_cancelled(&self) -> bool {
        self.killer.is_cancelled.load(SeqCst)
    }

    pub fn is_busy(&self) -> bool {
        self.killer.is_busy.load(SeqCst)
    }

    /// Refuses a batch that the server would answer by hanging up.
    pub fn check_size(&self, batch: &str) -> Result<()> {
        let (size, most) = (batch.len(), self.server.max_packet);
        if size < most {
            return Ok(());
        }
        let cause = format!("the statement and its parameters take {size} bytes to send, and the server takes {most}");
        Err(Error::new(Code::TooLarge, cause).help("split it, or raise the server's `max_allowed_packet`"))
    }
}

/// A connection that closes when it is dropped. A bare one would read the rest of its result in the background.
pub(super) struct Closing(Option<Conn>);

impl Closing {
    pub fn get(&mut self) -> mysql_async::Result<&mut Conn> {
        self.0.as_mut().filter(|conn| !conn.is_disconnected()).ok_or(DriverError::ConnectionClosed.into())
    }

    pub fn is_open(&self) -> bool {
        self.0.as_ref().is_some_and(|conn| !conn.is_disconnected())
    }

    pub fn close(&mut self) {
        // One poll says goodbye on an idle connection, and gives up on a busy one.
        self.0.take().and_then(|conn| conn.disconnect().now_or_never());
    }
}

impl Drop for Closing {
    fn drop(&mut self) {
        self.close();
    }
}

/// Sends KILL QUERY from a second connection.
pub(super) struct Killer {
    options: Opts,
    id: u32,
    server: String,
    is_busy: AtomicBool,
    is_cancelled: AtomicBool,
}

impl Killer {
    pub async fn kill(&self) {
        let kill = async {
            let mut second = Closing(Some(Conn::new(self.options.clone()).await?));
            // Behind a load balancer the same id on another server is someone else's.
            let server = second.get()?.query_first::<Vec<u8>, _>(format!("SELECT {IDENTITY}")).await?;
            if server.as_deref() == Some(self.server.as_bytes()) {
                second.get()?.query_drop(format!("KILL QUERY {}", self.id)).await?;
            }
            mysql_async::Result::Ok(())
        };
        // If this fails, closing the connection and the server's own timeout remain.
        let _ = tokio::time::timeout(KILL_PATIENCE, kill).await;
    }
}

pub(super) struct Canceller(pub Arc<Killer>);

#[async_trait]
impl Cancel for Canceller {
    async fn cancel(&self) {
        if self.0.is_busy.load(SeqCst) {
            self.0.is_cancelled.store(true, SeqCst);
            self.0.kill().await;
        }
    }
}
