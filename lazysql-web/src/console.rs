//! Opens the console.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use lazysql_connections::Connections;
use lazysql_core::Result;
use lazysql_core::config::Environment;
use lazysql_core::gate::Gate;
use serde_json::json;

use crate::Web;
use crate::desktop::{Asker, Desktop};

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
    /// Whether the desktop app now shows the console. That needs nothing more of this process.
    pub async fn open_console_in_app(&self) -> bool {
        self.console_in_app(Asker::Person).await
    }

    async fn console_in_app(&self, asker: Asker) -> bool {
        let Some(desktop) = Desktop::find(&self.0.environment).filter(|_| self.can_open()) else { return false };
        desktop.console(ROUTE, asker).await
    }

    /// Serves the console on `gate` to the app that started this process, and gives the line that leads the app to it.
    /// The line holds the token.
    pub async fn greet_app(&self, gate: &Gate) -> Result<String> {
        let address = self.server(gate).await?.launcher.address(ROUTE);
        let instance = self.0.connections.as_ref().and_then(|connections| instance(&self.0.environment, connections));
        Ok(json!({"address": address, "instance": instance}).to_string())
    }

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
        if self.console_in_app(Asker::Agent).await {
            return true;
        }
        let Ok(server) = self.server(gate).await else { return false };
        let Some(console) = &server.console else { return false };
        console.audience.gather(async { server.launcher.open(ROUTE).await.is_ok() }).await
    }
}

/// Names a console that isn't the user's usual one: it has another data folder, a project's catalog, or limits. The app
/// keeps one window for each, so that none ever stands in for another.
fn instance(environment: &Environment, connections: &Connections) -> Option<String> {
    let facts = |it: &Environment| {
        let access = (&it.allowed_connections, it.force_read_only, &it.limits, it.review_timeout);
        // A target leaves its password out.
        let fixed = it.url.as_ref().map(|url| connections.registry().parse(url.expose()).ok().map(|it| json!(it)));
        format!("{:?}", (it.data_dir().ok(), fixed, access))
    };
    let own = (facts(environment), connections.catalog().ok().flatten().map(|catalog| catalog.path));
    let mut hasher = DefaultHasher::new();
    own.hash(&mut hasher);
    (own != (facts(&Environment::default()), None)).then(|| format!("{:016x}", hasher.finish()))
}
