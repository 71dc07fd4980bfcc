//! Opens the console.

use std::path::PathBuf;

use lazysql_core::Result;
use lazysql_core::gate::Gate;

use crate::Web;
use crate::approver::PAGE_PATIENCE;

const ROUTE: &str = "/console/connections";

/// A console that is being served.
#[derive(Debug)]
#[non_exhaustive]
pub struct Opened {
    /// The private file that leads a browser to it.
    pub file: PathBuf,
    /// Whether a window was opened too.
    pub is_shown: bool,
}

impl Web {
    /// Serves the console on `gate` until the process ends, and opens it where there is a display.
    pub async fn open_console(&self, gate: &Gate) -> Result<Opened> {
        let launcher = &self.server(gate).await?.launcher;
        Ok(Opened { file: launcher.file(ROUTE)?, is_shown: self.can_open() && launcher.open(ROUTE).await.is_ok() })
    }

    /// Whether the human has the console before them, now or after it was opened.
    pub(crate) async fn bring_console(&self, gate: &Gate) -> bool {
        if !self.can_open() || self.0.connections.is_none() {
            return false;
        }
        let Ok(server) = self.server(gate).await else { return false };
        let Some(console) = &server.console else { return false };
        let _opening = console.opening.lock().await;
        let mut pages = console.pages.subscribe();
        if *pages.borrow() == 0 && server.launcher.open(ROUTE).await.is_err() {
            return false;
        }
        tokio::time::timeout(PAGE_PATIENCE, pages.wait_for(|open| *open > 0)).await.is_ok()
    }
}
