//! Turns what a caller names into a connection, with every restriction that follows its target.

use super::file::is_name;
use super::{Config, Connection};
use crate::driver::{Address, Registry, Target};
use crate::error::{Code, Error, Result};
use crate::text;

/// The name of the connection in `LAZY_SQL_URL`.
const DEFAULT_NAME: &str = "default";

impl Config {
    /// The connections that a caller can use.
    pub fn usable(&self, registry: &Registry) -> Result<Vec<Connection>> {
        let files = self.environment.file_root.iter().flat_map(|root| root.files(registry));
        let files = files.filter(|path| self.entry(path).is_none()).filter_map(|path| self.file(&path, registry)?.ok());
        Ok(self.named(registry)?.into_iter().chain(files).collect())
    }

    fn file(&self, path: &str, registry: &Registry) -> Option<Result<Connection>> {
        let target = self.environment.file_root.as_ref()?.target(path, registry)?;
        Some(self.direct(Some(path), target, registry).map(|connection| Connection { read_only: true, ..connection }))
    }

    fn named(&self, registry: &Registry) -> Result<Vec<Connection>> {
        if let Some(url) = &self.environment.url {
            let target = registry.parse(url.expose())?;
            return Ok(self.direct(Some(DEFAULT_NAME), target, registry).into_iter().collect());
        }
        Ok(self.connections.iter().filter_map(|entry| self.configured(entry, registry).ok()).collect())
    }

    /// The usable connections, and then the disabled ones, for the user's own overview.
    pub fn listed(&self, registry: &Registry) -> Result<Vec<Connection>> {
        let is_listed =
            |entry: &&Connection| !entry.enabled && self.allows(&entry.name) && self.environment.url.is_none();
        Ok(self.usable(registry)?.into_iter().chain(self.connections.iter().filter(is_listed).cloned()).collect())
    }

    /// The connection called `name`, or the only one. With `direct`, a URL or a file is taken too.
    pub fn select(&self, name: Option<&str>, direct: bool, registry: &Registry) -> Result<Connection> {
        match (&self.environment.url, name) {
            (Some(url), None | Some(DEFAULT_NAME)) => {
                return self.direct(Some(DEFAULT_NAME), registry.parse(url.expose())?, registry);
            }
            (None, Some(name)) if let Some(entry) = self.entry(name) => return self.configured(entry, registry),
            (_, Some(text)) if direct && registry.recognizes(text) => {
                return self.direct(None, registry.parse(text)?, registry);
            }
            (_, Some(path)) if let Some(file) = self.file(path, registry) => return file,
            _ => {}
        }
        let mut usable = self.usable(registry)?;
        match name {
            None if usable.len() == 1 => Ok(usable.remove(0)),
            _ => Err(self.unknown(name, &usable)),
        }
    }

    /// The connection for a review's target, as this process's config has it now.
    ///
    /// A secret is only ever taken from a connection with an identical target.
    pub(crate) fn for_review(&self, name: Option<&str>, target: &Target, registry: &Registry) -> Result<Connection> {
        if let Some(name) = name {
            let connection = self.entry(name).map(|entry| self.configured(entry, registry)).transpose()?;
            return connection.filter(|connection| connection.target.without_secret() == *target).ok_or_else(|| {
                Error::new(Code::ConnectionNotAllowed, format!("`{name}` no longer names {target}"))
                    .help("reject this review, and ask for the write again")
            });
        }
        let own = self.environment.url.iter().filter_map(|url| registry.parse(url.expose()).ok());
        if let Some(own) = own.into_iter().find(|own| own.without_secret() == *target) {
            return self.direct(Some(DEFAULT_NAME), own, registry);
        }
        let mut configured = self.connections.iter().map(|entry| &entry.target);
        self.direct(None, configured.find(|own| own.without_secret() == *target).unwrap_or(target).clone(), registry)
    }

    fn entry(&self, name: &str) -> Option<&Connection> {
        self.connections.iter().find(|entry| entry.name == name)
    }

    fn configured(&self, entry: &Connection, registry: &Registry) -> Result<Connection> {
        self.admit(entry.current(registry)?, self.allows(&entry.name))
    }

    /// A target given by URL gets the restrictions of every entry for the same database.
    fn direct(&self, name: Option<&str>, target: Target, registry: &Registry) -> Result<Connection> {
        let mut connection = Connection::to(name.map_or_else(|| target.to_string(), str::to_owned), target);
        let mut allowed = self.allows(&connection.name);
        for entry in &self.connections {
            if same_database(&entry.current(registry)?.target, &connection.target) {
                connection.tighten(entry);
                allowed |= self.allows(&entry.name) && entry.target.database == connection.target.database;
            }
        }
        self.admit(connection, allowed)
    }

    fn allows(&self, name: &str) -> bool {
        self.environment.allowed_connections.as_ref().is_none_or(|names| names.iter().any(|allowed| allowed == name))
    }

    fn admit(&self, mut connection: Connection, allowed: bool) -> Result<Connection> {
        let refuse = |why: &str, help: &str| {
            Err(Error::new(Code::ConnectionNotAllowed, format!("`{}` {why}", connection.name)).help(help))
        };
        if !allowed {
            return refuse("is not in LAZY_SQL_ALLOWED_CONNECTIONS", "use an allowed connection, or ask the user");
        }
        if !connection.enabled {
            return refuse("is disabled", "only the user can enable it, in config.toml");
        }
        connection.read_only |= self.environment.force_read_only;
        connection.limits.tighten(&self.environment.limits);
        Ok(connection)
    }

    fn unknown(&self, name: Option<&str>, usable: &[Connection]) -> Error {
        let names = || usable.iter().map(|connection| connection.name.as_str());
        let cause = match name {
            Some(_) if self.environment.file_root.is_some() => {
                "`connection` is neither a configured name nor a file under this server's folder".to_owned()
            }
            Some(name) if is_name(name) => format!("there is no connection `{name}`"),
            Some(_) => "`connection` must be the name of a configured connection".to_owned(),
            None if usable.is_empty() => "there is no connection to use".to_owned(),
            None => "`connection` is required when there are several".to_owned(),
        };
        let nearest = text::nearest(name.unwrap_or_default(), names(), 3);
        Error::new(Code::UnknownConnection, cause).help(if !nearest.is_empty() {
            format!("did you mean {}?", nearest.join(" or "))
        } else if !usable.is_empty() {
            format!("use one of {}", text::excerpt(&names().collect::<Vec<_>>().join(", "), 300))
        } else if self.environment.allowed_connections.is_some() {
            "LAZY_SQL_ALLOWED_CONNECTIONS names no enabled connection; the user must correct it".to_owned()
        } else {
            "the user must enable a [db.NAME] table with a url in config.toml, or set LAZY_SQL_URL".to_owned()
        })
    }
}

/// Whether two targets may be one database, whatever the login. In doubt they are.
fn same_database(a: &Target, b: &Target) -> bool {
    let same_place = match (&a.address, &b.address) {
        (Address::File(a), Address::File(b)) => a == b || same_file::is_same_file(a, b).unwrap_or(false),
        (Address::Tcp { host, port }, Address::Tcp { host: other, port: other_port }) => {
            let same_host = host.trim_end_matches('.').eq_ignore_ascii_case(other.trim_end_matches('.'));
            port == other_port && (same_host || a.address.is_local() && b.address.is_local())
        }
        // A socket's path doesn't tell which local port belongs to its server.
        _ => a.address.is_local() && b.address.is_local(),
    };
    let same_name = a.database.as_ref().zip(b.database.as_ref()).is_none_or(|(a, b)| a.eq_ignore_ascii_case(b));
    a.driver == b.driver && same_place && same_name
}
