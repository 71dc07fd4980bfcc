//! Puts a gate together.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Gate, Shared};
use crate::audit::AuditSink;
use crate::config::{Config, ConfigFile, Connection, Environment, Resolver};
use crate::driver::Registry;
use crate::error::Result;
use crate::policy::{Policy, ReviewWrites};
use crate::retention::Sweeper;
use crate::review::{Approver, ReviewFolder, ReviewStore};
use crate::text;

/// The parts of a [`Gate`]. By default it keeps its config, log and reviews in `~/.lazy-sql`.
#[must_use]
pub struct GateBuilder {
    registry: Registry,
    environment: Environment,
    connections: Vec<Result<Connection>>,
    resolver: Option<Box<dyn Resolver>>,
    policy: Box<dyn Policy>,
    store: Option<Box<dyn ReviewStore>>,
    audit: Option<Box<dyn AuditSink>>,
    approvers: Vec<Box<dyn Approver>>,
    on_warning: Arc<dyn Fn(&str) + Send + Sync>,
    direct_targets: bool,
    apply_prefix: Option<String>,
}

impl GateBuilder {
    pub(super) fn new(registry: Registry) -> Self {
        Self {
            registry,
            environment: Environment::default(),
            connections: Vec::new(),
            resolver: None,
            policy: Box::new(ReviewWrites),
            store: None,
            audit: None,
            approvers: Vec::new(),
            on_warning: Arc::new(|_| ()),
            direct_targets: false,
            apply_prefix: None,
        }
    }

    /// Applies `LAZY_SQL_*` settings, such as those of [`Environment::from_process`]. None are read otherwise.
    pub fn environment(mut self, environment: Environment) -> Self {
        let data_dir = environment.data_dir.or(self.environment.data_dir);
        self.environment = Environment { data_dir, ..environment };
        self
    }

    /// Keeps the config, log and reviews in this folder.
    pub fn data_dir(mut self, dir: impl Into<PathBuf>) -> Self {
        self.environment.data_dir = Some(dir.into());
        self
    }

    /// Adds a connection with the default settings. With any connection given here, `config.toml` is not read.
    pub fn url(mut self, name: &str, url: &str) -> Self {
        self.connections.push(Connection::new(name, url, &self.registry));
        self
    }

    /// Adds a connection. With any connection given here, `config.toml` is not read.
    pub fn connection(mut self, connection: Connection) -> Self {
        self.connections.push(Ok(connection));
        self
    }

    /// Takes all connections from a source of your own.
    pub fn resolver(mut self, resolver: impl Resolver + 'static) -> Self {
        self.resolver = Some(Box::new(resolver));
        self
    }

    /// Lets a request name a URL or a file. Leave it off where an agent writes the requests.
    pub fn direct_targets(mut self) -> Self {
        self.direct_targets = true;
        self
    }

    /// Adds a way to reach a human. They are tried in the order added.
    pub fn approver(mut self, approver: impl Approver + 'static) -> Self {
        self.approvers.push(Box::new(approver));
        self
    }

    /// Replaces the policy that reviews every write.
    pub fn policy(mut self, policy: impl Policy + 'static) -> Self {
        self.policy = Box::new(policy);
        self
    }

    /// Replaces the `reviews` folder.
    pub fn review_store(mut self, store: impl ReviewStore + 'static) -> Self {
        self.store = Some(Box::new(store));
        self
    }

    /// Replaces the `logs` folder.
    pub fn audit_sink(mut self, sink: impl AuditSink + 'static) -> Self {
        self.audit = Some(Box::new(sink));
        self
    }

    /// Receives warnings for the operator, such as one for each superuser login.
    pub fn on_warning(mut self, warn: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.on_warning = Arc::new(warn);
        self
    }

    /// Sets what a human is told to put before `lazysql apply`, in place of the data folder.
    pub fn apply_prefix(mut self, prefix: &str) -> Self {
        self.apply_prefix = Some(prefix.to_owned());
        self
    }

    /// Builds the gate. It connects to nothing and creates nothing until the first request.
    pub fn build(self) -> Result<Gate> {
        let data_dir = self.environment.data_dir()?;
        let apply_prefix = match self.environment.data_dir {
            Some(_) if cfg!(windows) => {
                format!("$env:LAZY_SQL_DATA_DIR='{}'; ", data_dir.to_string_lossy().replace('\'', "''"))
            }
            Some(_) => format!("LAZY_SQL_DATA_DIR={} ", text::shell_word(&data_dir.to_string_lossy())),
            None => String::new(),
        };
        let command = self.environment.command.clone().unwrap_or_else(|| "lazysql".to_owned());
        let resolver: Box<dyn Resolver> = match self.resolver {
            Some(resolver) => resolver,
            None if self.connections.is_empty() => Box::new(ConfigFile::new(self.environment, self.registry.clone())?),
            None => {
                let connections = self.connections.into_iter().collect::<Result<_>>()?;
                Box::new(Arc::new(Config { connections, environment: self.environment }))
            }
        };
        Ok(Gate(Arc::new(Shared {
            registry: self.registry,
            resolver,
            policy: self.policy,
            store: self.store.unwrap_or_else(|| Box::new(ReviewFolder::new(&data_dir))),
            audit: self.audit.unwrap_or_else(|| Box::new(Sweeper::new(&data_dir, self.on_warning.clone()))),
            approvers: self.approvers,
            on_warning: self.on_warning,
            direct_targets: self.direct_targets,
            apply_prefix: self.apply_prefix.unwrap_or(apply_prefix),
            command,
            grants: Default::default(),
            pools: Default::default(),
            own_reviews: Default::default(),
            tasks: Default::default(),
            closing: Default::default(),
        })))
    }
}
