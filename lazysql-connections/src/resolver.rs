//! The user's connections and the project's, as the gate sees them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use lazysql_core::config::{Config, ConfigFile, ConfigRequest, Connection, Environment, Receipt, Resolver};
use lazysql_core::driver::{Registry, Target};
use lazysql_core::{Error, Result};
use parking_lot::Mutex;

use crate::tunnel::Tunnels;
use crate::{Catalog, secrets};

/// The connections in one data folder, with the catalog of the working folder. Clones share everything.
#[derive(Clone)]
pub struct Connections(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub registry: Registry,
    pub file: ConfigFile,
    pub folder: Option<PathBuf>,
    tunnels: Tunnels,
    merged: Mutex<Option<Merged>>,
}

/// What the two files came to, when they were last read.
struct Merged {
    own: Arc<Config>,
    catalog: Catalog,
    both: Arc<Config>,
}

impl Connections {
    /// The connections in the environment's data folder. Nothing is read yet.
    pub fn new(environment: Environment, registry: Registry) -> Result<Self> {
        let environment = Environment { discovers: true, ..environment };
        let (file, folder) = (ConfigFile::new(environment, registry.clone())?, std::env::current_dir().ok());
        Ok(Self(Arc::new(Shared { registry, file, folder, tunnels: Tunnels::default(), merged: Mutex::default() })))
    }

    /// Where `config.toml` is, or would be.
    pub fn path(&self) -> &Path {
        self.0.file.path()
    }

    /// The drivers.
    pub fn registry(&self) -> &Registry {
        &self.0.registry
    }

    /// The connections of `config.toml` alone.
    pub fn own(&self) -> Result<Arc<Config>> {
        self.0.file.config()
    }

    /// The entry `name` as it was saved, for a test: whatever the environment allows, and at its first database.
    pub fn saved(&self, name: &str) -> Result<Connection> {
        self.first_of(self.own()?.connections.clone(), name)
    }

    pub(crate) fn first_of(&self, connections: Vec<Connection>, name: &str) -> Result<Connection> {
        let config = Config { connections, environment: Environment::default() };
        config.select(Some(&config.first_name(name)), false, self.registry())
    }
}

#[async_trait]
impl Resolver for Connections {
    fn paths(&self) -> Vec<PathBuf> {
        self.0.file.paths().into_iter().chain(self.catalog().ok().flatten().map(|catalog| catalog.path)).collect()
    }

    fn config(&self) -> Result<Arc<Config>> {
        self.0.folder.as_deref().map_or_else(|| self.own(), |folder| self.config_in(folder))
    }

    fn config_in(&self, folder: &Path) -> Result<Arc<Config>> {
        let own = self.own()?;
        let Some(catalog) = self.catalog_in(folder)? else { return Ok(own) };
        let mut merged = self.0.merged.lock();
        if let Some(merged) = merged.as_ref().filter(|it| Arc::ptr_eq(&it.own, &own) && it.catalog == catalog) {
            return Ok(merged.both.clone());
        }
        let both = Arc::new(own.with_catalog(&catalog.path, self.entries_of(&catalog)?, &catalog.trust));
        Ok(merged.insert(Merged { own, catalog, both }).both.clone())
    }

    fn request(&self, request: ConfigRequest) -> Result<Receipt> {
        self.ask(request)
    }

    async fn reach(&self, connection: &Connection) -> Result<Target> {
        let mut target = Target { password: secrets::fetch(connection).await?, ..connection.target.clone() };
        if let Some(tunnel) = &target.tunnel {
            let timeout = connection.limits.connect_timeout();
            target.entrance = Some(self.0.tunnels.open(tunnel, &target.address, timeout).await?);
        }
        Ok(target)
    }

    fn explain(&self, target: &Target, failure: Error) -> Error {
        self.0.tunnels.explain(target, failure)
    }
}
