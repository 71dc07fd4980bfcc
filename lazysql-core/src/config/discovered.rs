//! The servers that the last scan of this machine found, kept in a file so that every process knows their names.

use std::path::PathBuf;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};

use super::Environment;
use crate::config_edit::TextFile;
use crate::driver::{Instance, Probes, Registry, Target};
use crate::error::{Code, Error, Result};
use crate::storage;

const VERSION: u32 = 1;

/// The record of scans in one data folder.
#[derive(Debug, Clone)]
pub struct Discovery {
    file: PathBuf,
    probes: Probes,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    instances: Vec<Instance>,
}

impl Discovery {
    /// The environment's discovery, unless it has none, or no discovered name could be used in it.
    pub fn of(environment: &Environment) -> Option<Self> {
        let is_local = |name: &String| name.starts_with(Instance::PREFIX);
        let is_allowed = environment.allowed_connections.as_ref().is_none_or(|names| names.iter().any(is_local));
        let is_wanted = environment.discovers && is_allowed && environment.url.is_none();
        let file = environment.data_dir().ok().filter(|_| is_wanted && !environment.probes.is_off())?;
        Some(Self { file: file.join("discovered.json"), probes: environment.probes.clone() })
    }

    /// The discovery for a user who asks for a scan.
    pub fn asked_for(environment: &Environment) -> Result<Self> {
        Self::of(&Environment { discovers: true, ..environment.clone() }).ok_or_else(|| {
            Error::new(Code::InvalidConfig, "the environment rules discovery out")
                .help("unset LAZY_SQL_DISCOVER, LAZY_SQL_URL or LAZY_SQL_ALLOWED_CONNECTIONS")
        })
    }

    /// What the last scan found, if there was one. A damaged record counts as none, and the next scan replaces it.
    pub fn known(&self) -> Option<Vec<Instance>> {
        let mut stored: Stored = serde_json::from_slice(&std::fs::read(&self.file).ok()?).ok()?;
        stored.instances.retain(|instance| instance.target.address.is_local() && instance.target.tunnel.is_none());
        (stored.version == VERSION).then_some(stored.instances)
    }

    /// Asks every driver at once, and records what they find.
    pub async fn scan(&self, registry: &Registry) -> Result<Vec<Instance>> {
        let instances = join_all(registry.drivers().map(|driver| driver.discover(&self.probes))).await.concat();
        let (file, stored) = (self.file.clone(), Stored { version: VERSION, instances });
        storage::blocking(move || {
            let text = serde_json::to_string(&stored).map_err(|cause| storage::failure("write", &file, cause))?;
            TextFile::update(&file, |_| Ok(Some(text.clone())))?;
            Ok(stored.instances)
        })
        .await
    }

    /// Each known database under its name.
    pub(super) fn databases(&self) -> Vec<(String, Target)> {
        let of = |instance: Instance| {
            let (name, target) = (instance.full_name(), instance.target);
            let at =
                move |database| (format!("{name}/{database}"), Target { database: Some(database), ..target.clone() });
            instance.databases.into_iter().map(at)
        };
        self.known().into_iter().flatten().flat_map(of).collect()
    }
}
