//! One MySQL connection from `DB_*` variables.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use lazysql_core::config::{Config, Connection, Environment, Resolver};
use lazysql_core::driver::{Registry, Secret, Target};
use lazysql_core::{Code, Error, Result, text};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use crate::Connections;

/// What `docker inspect` is to print.
const STATE: &str = "{{.State.Running}} {{.State.Paused}} {{if .State.Health}}{{.State.Health.Status}}{{end}}";

/// The [`Resolver`] behind `lazysql mcp --db-env`. The config's restrictions for the same database still hold.
pub struct DbEnv {
    connections: Connections,
    container: Option<String>,
}

impl DbEnv {
    /// Reads `DB_HOST`, `DB_PORT`, `DB_NAME`, `DB_USER`, `DB_PASSWORD`, `DB_ACCESS_MODE` and `DB_CONTAINER`.
    pub fn new(
        variable: impl Fn(&str) -> Option<OsString>,
        mut environment: Environment,
        registry: Registry,
    ) -> Result<Self> {
        if environment.url.is_some() {
            return Err(Error::new(Code::InvalidConfig, "both --db-env and LAZY_SQL_URL name a database")
                .help("remove one of them"));
        }
        let raw =
            |name| variable(name).map(|value| value.into_string().map_err(|_| wrong(name, "UTF-8 text"))).transpose();
        let optional = |name| Ok(raw(name)?.map(|value| value.trim().to_owned()).filter(|value| !value.is_empty()));
        let unset = |name| {
            Error::new(Code::InvalidConfig, format!("{name} isn't set"))
                .help("--db-env needs DB_NAME, DB_USER and DB_PASSWORD; only the password may be empty")
        };
        let required = |name| optional(name)?.ok_or_else(|| unset(name));

        let (database, user) = (required("DB_NAME")?, required("DB_USER")?);
        let password = raw("DB_PASSWORD")?.ok_or_else(|| unset("DB_PASSWORD"))?;
        let mut url = "mysql://?".to_owned();
        for (name, option, value, expected) in [
            ("DB_HOST", "host", optional("DB_HOST")?.unwrap_or("127.0.0.1".into()), "a host's name or address alone"),
            ("DB_PORT", "port", optional("DB_PORT")?.unwrap_or("3306".into()), "a number from 1 to 65535"),
            ("DB_NAME", "dbname", database, "a database's name"),
            ("DB_USER", "user", user, "a user's name"),
            ("DB_PASSWORD", "password", password, "the password"),
        ] {
            // Without the driver, no variable is to blame.
            registry.parse(&url)?;
            url += &format!("{option}={}&", utf8_percent_encode(&value, NON_ALPHANUMERIC));
            registry.parse(&url).map_err(|_| wrong(name, expected))?;
        }
        environment.url = Some(Secret::new(url));
        environment.force_read_only |=
            match optional("DB_ACCESS_MODE")?.map(|mode| mode.to_ascii_lowercase()).as_deref() {
                None | Some("ro") => true,
                Some("write") => false,
                Some(_) => return Err(wrong("DB_ACCESS_MODE", "ro, or write for writes by review")),
            };
        let container = optional("DB_CONTAINER")?;
        if !container.as_deref().is_none_or(is_container) {
            return Err(wrong("DB_CONTAINER", "a container's name or id"));
        }
        Ok(Self { connections: Connections::new(environment, registry)?, container })
    }
}

fn wrong(name: &str, expected: &str) -> Error {
    Error::new(Code::InvalidConfig, format!("{name} has a value that isn't understood"))
        .help(format!("set it to {expected}"))
}

fn is_container(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
}

async fn check_health(container: &str, timeout: Duration) -> Result<()> {
    let failed = |state: &str, help: String| {
        Err(Error::new(Code::ConnectionFailed, format!("the container `{container}` {state}")).help(help))
    };
    let unchecked = |cause: &str| {
        let state = format!("can't be checked with `docker inspect`: {}", text::excerpt(cause.trim(), 300));
        failed(&state, "check that Docker is running and has it, or unset DB_CONTAINER".to_owned())
    };
    let mut docker = tokio::process::Command::new("docker");
    docker.args(["inspect", "--type", "container", "--format", STATE, container]);
    // Standard input carries the protocol.
    docker.env_remove("DB_PASSWORD").stdin(Stdio::null()).kill_on_drop(true);
    let output = match tokio::time::timeout(timeout, docker.output()).await {
        Ok(Ok(output)) if output.status.success() => output.stdout,
        Ok(Ok(output)) => return unchecked(&String::from_utf8_lossy(&output.stderr)),
        Ok(Err(cause)) => return unchecked(&format!("docker can't be run: {cause}")),
        Err(_) => return unchecked(&format!("no answer within {} ms", timeout.as_millis())),
    };
    match String::from_utf8_lossy(&output).split_whitespace().collect::<Vec<_>>()[..] {
        ["true", "true", ..] => failed("is paused", format!("the user can run: docker unpause {container}")),
        ["true", _, "unhealthy"] => failed("is unhealthy", format!("the user can run: docker logs {container}")),
        ["true", ..] => Ok(()),
        _ => failed("isn't running", format!("the user can run: docker start {container}")),
    }
}

#[async_trait]
impl Resolver for DbEnv {
    fn config(&self) -> Result<Arc<Config>> {
        self.connections.config()
    }

    fn paths(&self) -> Vec<PathBuf> {
        self.connections.paths()
    }

    async fn reach(&self, connection: &Connection) -> Result<Target> {
        if let Some(container) = self.container.as_deref().filter(|_| connection.target.user.is_some()) {
            check_health(container, connection.limits.connect_timeout()).await?;
        }
        self.connections.reach(connection).await
    }

    fn explain(&self, target: &Target, failure: Error) -> Error {
        let mut failure = self.connections.explain(target, failure);
        if let Some(help) = failure.help.as_mut().filter(|_| failure.is_tls) {
            *help += "; for that, replace --db-env with LAZY_SQL_URL, and LAZY_SQL_FORCE_READ_ONLY=1 to stay read-only";
        }
        failure
    }
}
