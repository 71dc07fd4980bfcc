//! Opens the dialog, in the app or else in the browser, and sees that the app's window leaves no review unseen.

use std::time::Duration;

use lazysql_core::gate::Gate;
use lazysql_core::review::Stage;

use crate::Web;
use crate::desk::Desk;
use crate::desktop::{Desktop, Ending, Window};
use crate::server::Server;

const ROUTE: &str = "/review";
/// Far longer than a page takes to reload, or a closed one to hang up.
const SETTLING: Duration = Duration::from_secs(10);

impl Web {
    /// Whether the app or a browser was started. The caller holds the dialogs' `opening`.
    pub(crate) async fn open_dialog(&self, server: &Server) -> bool {
        let Some(window) = self.app_window(server).await else { return server.launcher.open(ROUTE).await.is_ok() };
        tokio::spawn(self.clone().attend(window));
        true
    }

    async fn attend(self, mut window: Window) {
        let Some(server) = self.0.server.get() else { return };
        let desk = &server.api.desk;
        loop {
            let ending = tokio::select! {
                ending = window.ending() => ending,
                () = page_is_gone(desk) => Ending::Lost,
            };
            drop(window);
            if ending == Ending::Closed {
                turn_down(&server.api.gate, desk).await;
            }
            // A review that came while the window was going was left to that window.
            let mut dialogs = desk.dialogs.pages.subscribe();
            let _ = tokio::time::timeout(SETTLING, dialogs.wait_for(|open| *open == 0)).await;
            let _opening = desk.dialogs.opening.lock().await;
            if *dialogs.borrow() > 0 || waiting(desk).await.is_empty() {
                return;
            }
            let next = if ending == Ending::Lost { None } else { self.app_window(server).await };
            let is_open = next.is_some() || server.launcher.open(ROUTE).await.is_ok();
            if is_open {
                let _ = tokio::time::timeout(SETTLING, dialogs.wait_for(|open| *open > 0)).await;
            }
            let Some(next) = next else { return };
            window = next;
        }
    }

    async fn app_window(&self, server: &Server) -> Option<Window> {
        Desktop::find(&self.0.environment)?.review(&server.launcher.address(ROUTE)).await
    }
}

/// Completes once no page has been listening for a while, as when the window's web process has crashed.
async fn page_is_gone(desk: &Desk) {
    let mut dialogs = desk.dialogs.pages.subscribe();
    while dialogs.wait_for(|open| *open == 0).await.is_ok() {
        if tokio::time::timeout(SETTLING, dialogs.wait_for(|open| *open > 0)).await.is_err() {
            return;
        }
    }
}

/// The ids of the reviews that callers are waiting for a human to decide.
async fn waiting(desk: &Desk) -> Vec<String> {
    let seats = desk.stages().await.into_iter();
    let undecided = seats.filter(|(seat, stage)| seat.is_queued && !seat.is_approved && *stage != Stage::Running);
    undecided.map(|(seat, _)| seat.id().to_owned()).collect()
}

/// Closing the window says no to all that it showed. A write that was approved runs on.
async fn turn_down(gate: &Gate, desk: &Desk) {
    // Nothing would show a grant any more, or offer to end it.
    for grant in gate.grants() {
        gate.end_grant(&grant.id).await;
    }
    for id in waiting(desk).await {
        // It fails for one that was decided meanwhile.
        let _ = gate.reject(&id, Some("the user closed the review window".into())).await;
    }
}
