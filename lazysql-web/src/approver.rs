//! Brings a review to the dialog.

use async_trait::async_trait;
use lazysql_core::gate::Gate;
use lazysql_core::review::{Answer, Approver, Review};

use crate::Web;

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
        if desk.dialogs.gather(self.open_dialog(server)).await { Answer::Deferred } else { Answer::Unavailable }
    }

    async fn show_connections(&self, gate: &Gate) -> bool {
        self.bring_console(gate).await
    }
}
