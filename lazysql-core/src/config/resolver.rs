//! Where the gate gets its connections.

use std::fs::Metadata;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;

use super::{Config, ConfigRequest, Connection, Environment, FileKind, PasswordSource, Receipt};
use crate::driver::{Registry, Target};
use crate::error::{Code, Error, Result};

/// The source of connections.
#[async_trait]
pub trait Resolver: Send + Sync {
    /// The connections as they are now. The gate asks at every call and again at approval, so it must be quick.
    fn config(&self) -> Result<Arc<Config>>;

    /// The files that the connections come from, whether or not they exist.
    fn paths(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The connections as a process in `folder` has them, for a review that was asked for there.
    fn config_in(&self, _folder: &Path) -> Result<Arc<Config>> {
        self.config()
    }

    /// Stores a request for a human to confirm, or tells how the same one stands.
    fn request(&self, _request: ConfigRequest) -> Result<Receipt> {
        Err(Error::new(Code::InvalidArgument, "the connections here can't be changed on request").help("ask the user"))
    }

    /// The target to hand to the driver: with its password fetched, and [`Target::entrance`] set if it has a tunnel.
    ///
    /// The gate asks before each new session, and never otherwise. It bounds its own time.
    async fn reach(&self, connection: &Connection) -> Result<Target> {
        match (&connection.target, &connection.password) {
            (Target { password: None, .. }, Some(PasswordSource::Missing(why))) => Err(why.clone()),
            (Target { tunnel: Some(_), .. }, _) | (Target { password: None, .. }, Some(_)) => {
                let cause = format!("`{}` needs a tunnel, the keyring or a command", connection.name);
                Err(Error::new(Code::InvalidConfig, cause).help("give the gate lazysql-connections' resolver"))
            }
            (target, _) => Ok(target.clone()),
        }
    }

    /// Rewords a driver's failure to connect to a target from [`Resolver::reach`], where the cause lies on the way.
    fn explain(&self, _target: &Target, failure: Error) -> Error {
        failure
    }
}

/// Connections that never change.
impl Resolver for Arc<Config> {
    fn config(&self) -> Result<Arc<Config>> {
        Ok(self.clone())
    }
}

/// The connections of a `config.toml`, parsed again whenever it changes. A missing file has none.
pub struct ConfigFile {
    path: PathBuf,
    environment: Environment,
    registry: Registry,
    parsed: Mutex<Option<(String, Arc<Config>)>>,
}

impl ConfigFile {
    /// The `config.toml` in the environment's data folder. Nothing is read yet.
    pub fn new(environment: Environment, registry: Registry) -> Result<Self> {
        Ok(Self { path: environment.data_dir()?.join("config.toml"), environment, registry, parsed: Mutex::default() })
    }

    /// Where the file is, or would be.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file's text, or nothing if there is no file. It fails if other users can open it.
    pub fn text(&self) -> Result<String> {
        let unreadable = |cause: std::io::Error| {
            let help = match cause.kind() {
                ErrorKind::InvalidData => "save it as UTF-8",
                _ => "make it a file that you can read",
            };
            Error::new(Code::InvalidConfig, format!("can't read {}: {cause}", self.path.display())).help(help)
        };
        let file = match std::fs::File::open(&self.path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(String::new()),
            opened => opened.map_err(unreadable)?,
        };
        if is_shared(&file.metadata().map_err(unreadable)?) {
            let path = self.path.display();
            return Err(Error::new(Code::InvalidConfig, format!("other users can open {path}, which holds passwords"))
                .help(format!("run: chmod 600 {}", crate::text::shell_word(&path.to_string()))));
        }
        std::io::read_to_string(file).map_err(unreadable)
    }
}

impl Resolver for ConfigFile {
    fn paths(&self) -> Vec<PathBuf> {
        vec![self.path.clone()]
    }

    fn config(&self) -> Result<Arc<Config>> {
        // Comparing the text is as quick as comparing times, and can't miss two edits in one clock tick.
        let text = self.text()?;
        let mut parsed = self.parsed.lock();
        if let Some((_, config)) = parsed.as_ref().filter(|(known, _)| *known == text) {
            return Ok(config.clone());
        }
        let connections = super::file::parse(&self.path, &text, FileKind::Private, &self.registry)?;
        let config = Arc::new(Config { connections, environment: self.environment.clone() });
        *parsed = Some((text, config.clone()));
        Ok(config)
    }
}

#[cfg(unix)]
fn is_shared(metadata: &Metadata) -> bool {
    metadata.is_file() && std::os::unix::fs::MetadataExt::mode(metadata) & 0o066 != 0
}

/// A profile folder on Windows is private by its access list, which files inherit.
#[cfg(not(unix))]
fn is_shared(_: &Metadata) -> bool {
    false
}
