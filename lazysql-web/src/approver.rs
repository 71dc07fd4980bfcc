//! Brings a review to the dialog.

use std::time::Duration;

use async_trait::async_trait;
use lazysql_core::gate::Gate;
use lazysql_core::review::{Answer, Approver, Review};

use crate::Web;

/// If no page has come by then, the agent is told how else the human can decide. A later page still works.
pub(crate) const PAGE_PATIENCE: Duration = Duration::from_secs(10);

#[async_trait]
impl Approver for Web {
    /// The dialog's routes carry out the decision, so this only ever defers.
    async fn present(&self, review: &Review) -> Answer {
        if !self.can_open() {
            return Answer::Unavailable;
        }
        let Ok(server) = self.server(review.gate()).await else { return Answer::Unavailable };
        let desk = &server.api.desk;
        desk.enqueue(review).await;
        // Reviews that arrive together wait here for the first one's window.
        let _opening = desk.opening.lock().await;
        let mut dialogs = desk.dialogs.subscribe();
        if *dialogs.borrow() == 0 && !self.open_dialog(server).await {
            return Answer::Unavailable;
        }
        match tokio::time::timeout(PAGE_PATIENCE, dialogs.wait_for(|open| *open > 0)).await {
            Ok(_) => Answer::Deferred,
            Err(_) => Answer::Unavailable,
        }
    }

    async fn show_connections(&self, gate: &Gate) -> bool {
        self.bring_console(gate).await
    }
}
