//! The review dialog and the console, served to the user's own browser.
//!
//! [`Web`] is an [`Approver`](lazysql_core::review::Approver). It opens no port until a page is needed, and it holds
//! no rules: each route calls the gate or the connections.

mod api;
mod approver;
mod assets;
mod audience;
mod browser;
mod console;
mod desk;
mod desktop;
mod guard;
mod preferences;
mod review_window;
mod server;

use std::sync::Arc;

use lazysql_connections::Connections;
use lazysql_core::Result;
use lazysql_core::config::Environment;
use lazysql_core::gate::Gate;
use tokio::sync::OnceCell;

pub use crate::console::Opened;
use crate::server::Server;

/// The pages of one process. Clones share one server.
#[derive(Clone)]
pub struct Web(Arc<Shared>);

struct Shared {
    environment: Environment,
    connections: Option<Connections>,
    server: OnceCell<Server>,
}

impl Web {
    /// Nothing is served yet. The environment gives the port, the data folder, and whether windows may open.
    ///
    /// The console manages `connections`. Without them there is only the dialog.
    pub fn new(environment: Environment, connections: Option<Connections>) -> Self {
        Self(Arc::new(Shared { environment, connections, server: OnceCell::new() }))
    }

    /// Whether a page could be shown to anyone.
    fn can_open(&self) -> bool {
        !self.0.environment.no_open && browser::has_display()
    }

    /// Removes the files that lead to this process's pages. Call it before the process ends.
    pub fn close(&self) {
        if let Some(server) = self.0.server.get() {
            server.launcher.clear();
        }
    }

    async fn server(&self, gate: &Gate) -> Result<&Server> {
        self.0
            .server
            .get_or_try_init(|| Server::start(gate.clone(), &self.0.environment, self.0.connections.clone()))
            .await
    }
}
