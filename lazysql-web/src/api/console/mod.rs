//! The console's routes, a file for each page.

mod connections;
mod editor;
mod inbox;
mod logs;
mod settings;
mod tools;

use std::path::PathBuf;
use std::sync::Arc;

use axum::Router;
use lazysql_connections::Connections;
use lazysql_core::config::Environment;
use lazysql_core::gate::Gate;
use lazysql_core::{Code, Error, Result};
use tokio::sync::watch;

use super::Reply;
use crate::audience::Audience;
use crate::preferences::Preferences;

pub(crate) type Console = Arc<Parts>;

pub(crate) struct Parts {
    gate: Gate,
    connections: Connections,
    environment: Environment,
    data_dir: PathBuf,
    pub(crate) audience: Audience,
    /// Carries the name of a call that its page wants stopped.
    cancels: watch::Sender<String>,
}

impl Parts {
    pub(crate) fn new(gate: Gate, connections: Connections, environment: &Environment) -> Result<Console> {
        let (data_dir, environment) = (environment.data_dir()?, environment.clone());
        Ok(Arc::new(Self {
            gate,
            connections,
            environment,
            data_dir,
            audience: Audience::default(),
            cancels: Default::default(),
        }))
    }

    fn preferences(&self) -> PathBuf {
        Preferences::file(&self.data_dir)
    }

    /// Runs work that waits on the disk or the keyring beside the thread that serves an agent's calls.
    async fn blocking<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Reply<T> {
        let own = self.clone();
        Ok(tokio::task::spawn_blocking(move || work(&own)).await.map_err(broken)??)
    }
}

pub(crate) fn routes() -> Router<Console> {
    [connections::routes, editor::routes, inbox::routes, logs::routes, settings::routes, tools::routes]
        .into_iter()
        .fold(Router::new(), |all, routes: fn() -> Router<Console>| all.merge(routes()))
}

fn broken(cause: tokio::task::JoinError) -> Error {
    Error::new(Code::Storage, format!("the request broke off: {cause}")).help("reload the page")
}
