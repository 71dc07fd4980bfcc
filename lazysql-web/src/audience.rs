//! The open pages of one kind: how many there are, and how they are kept up to date.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::Body;
use serde_json::Value;
use tokio::sync::{Mutex, watch};

/// If no page has come by then, the agent is told what else the human can do. A later page still works.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(crate) struct Audience {
    pub(crate) pages: watch::Sender<usize>,
    /// Held while a window opens, so that callers who come together get one.
    pub(crate) opening: Mutex<()>,
}

/// Counts as an open page until it is dropped.
pub(crate) struct Presence(watch::Sender<usize>);

impl Audience {
    pub(crate) fn join(&self) -> Presence {
        self.pages.send_modify(|open| *open += 1);
        Presence(self.pages.clone())
    }

    /// Whether a page is open, now or soon after `open` has started a window.
    pub(crate) async fn gather(&self, open: impl Future<Output = bool>) -> bool {
        let _opening = self.opening.lock().await;
        let mut pages = self.pages.subscribe();
        let is_empty = *pages.borrow() == 0;
        (!is_empty || open.await) && tokio::time::timeout(PATIENCE, pages.wait_for(|open| *open > 0)).await.is_ok()
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        self.0.send_modify(|open| *open -= 1);
    }
}

/// What a page follows.
pub(crate) trait Feed: Send + 'static {
    const INTERVAL: Duration;

    fn snapshot(&mut self) -> impl Future<Output = Value> + Send;
}

/// A JSON line now, and another at each change. `presence` lasts until the page hangs up.
pub(crate) fn follow<F: Feed>(feed: F, presence: Option<Presence>) -> Body {
    Body::from_stream(futures_util::stream::unfold((feed, presence, None), async |(mut feed, presence, sent)| {
        loop {
            let now = feed.snapshot().await;
            if sent.as_ref() != Some(&now) {
                return Some((Ok::<_, Infallible>(format!("{now}\n")), (feed, presence, Some(now))));
            }
            tokio::time::sleep(F::INTERVAL).await;
        }
    }))
}
