//! The user's connections, as the gate sees them.

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use lazysql_core::Result;
use lazysql_core::config::{Config, ConfigFile, Environment, Resolver};
use lazysql_core::driver::Registry;

/// The connections in one data folder. Clones share everything.
#[derive(Clone)]
pub struct Connections(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub registry: Registry,
    pub file: ConfigFile,
}

impl Connections {
    /// The connections in the environment's data folder. Nothing is read yet.
    pub fn new(environment: Environment, registry: Registry) -> Result<Self> {
        Ok(Self(Arc::new(Shared { file: ConfigFile::new(environment, registry.clone())?, registry })))
    }

    /// Where `config.toml` is, or would be.
    pub fn path(&self) -> &Path {
        self.0.file.path()
    }

    /// The drivers.
    pub fn registry(&self) -> &Registry {
        &self.0.registry
    }
}

#[async_trait]
impl Resolver for Connections {
    fn paths(&self) -> Vec<std::path::PathBuf> {
        self.0.file.paths()
    }

    fn config(&self) -> Result<Arc<Config>> {
        self.0.file.config()
    }
}
