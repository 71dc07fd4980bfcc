//! Turns what a caller names into a connection.

use std::path::Path;

use super::admit::same_database;
use super::file::is_name;
use super::{Config, Connection, Databases, Discovery};
use crate::driver::{Instance, Registry, Target};
use crate::error::{Code, Error, Result};
use crate::text;

/// The name of the connection in `LAZY_SQL_URL`.
const DEFAULT_NAME: &str = "default";

impl Config {
    /// The connections that a caller can use.
    pub fn usable(&self, registry: &Registry) -> Result<Vec<Connection>> {
        let files = self.environment.file_root.iter().flat_map(|root| root.files(registry));
        let files = files.filter(|path| self.entry(path).is_none()).filter_map(|path| self.file(&path, registry)?.ok());
        let found = self.discovered().filter(|(name, _)| self.entry(name).is_none());
        let found = found.filter_map(|(name, target)| self.local(&name, target, registry).ok());
        Ok(self.named(registry)?.into_iter().chain(files).chain(found).collect())
    }

    fn discovered(&self) -> impl Iterator<Item = (String, Target)> {
        Discovery::of(&self.environment).into_iter().flat_map(|discovery| discovery.databases())
    }

    /// A discovered database. Only its own name on the allowlist admits it, and then its SQL reaches no other.
    fn local(&self, name: &str, target: Target, registry: &Registry) -> Result<Connection> {
        let mut connection = Connection { read_only: true, ..self.direct(Some(name), target, registry)? };
        if self.environment.allowed_connections.is_some() {
            connection.allow_only(connection.target.database.clone().as_slice());
        }
        self.admit(connection, self.allows(name))
    }

    fn file(&self, path: &str, registry: &Registry) -> Option<Result<Connection>> {
        let target = self.environment.file_root.as_ref()?.target(path, registry)?;
        Some(self.direct(Some(path), target, registry).map(|connection| Connection { read_only: true, ..connection }))
    }

    fn named(&self, registry: &Registry) -> Result<Vec<Connection>> {
        if let Some(url) = &self.environment.url {
            let target = registry.parse_fixed(url)?;
            return Ok(self.direct(Some(DEFAULT_NAME), target, registry).into_iter().collect());
        }
        let mut names: Vec<_> = self.entries().flat_map(|entry| self.names_of(entry)).collect();
        let mut seen = std::collections::HashSet::new();
        names.retain(|name| seen.insert(name.clone()));
        Ok(names.iter().filter_map(|name| self.configured(name, registry)?.ok()).collect())
    }

    /// An entry's names, with those of its databases that only the environment spells out.
    fn names_of(&self, entry: &Connection) -> Vec<String> {
        let allowed = self.environment.allowed_connections.iter().flatten();
        let picked = allowed.filter(|name| entry.database_named(name).is_some()).cloned();
        entry.names().into_iter().chain(picked).collect()
    }

    /// The usable connections, and then those that are disabled or have a problem, for the user's own overview.
    pub fn listed(&self, registry: &Registry) -> Result<Vec<Connection>> {
        let unusable = self.in_scope().filter(|entry| !entry.enabled || entry.problem.is_some());
        Ok(self.usable(registry)?.into_iter().chain(unusable.cloned()).collect())
    }

    /// The connection called `name`, or the only one. With `direct`, a URL or a file is taken too.
    pub fn select(&self, name: Option<&str>, direct: bool, registry: &Registry) -> Result<Connection> {
        match (&self.environment.url, name) {
            (Some(url), None | Some(DEFAULT_NAME)) => {
                return self.direct(Some(DEFAULT_NAME), registry.parse_fixed(url)?, registry);
            }
            (None, Some(name)) if let Some(connection) = self.configured(name, registry) => return connection,
            (_, Some(name)) if let Some((_, target)) = self.discovered().find(|(known, _)| known == name) => {
                return self.local(name, target, registry);
            }
            (_, Some(text)) if direct && registry.recognizes(text) => {
                return self.direct(None, registry.parse(text)?, registry);
            }
            (_, Some(path)) if let Some(file) = self.file(path, registry) => return file,
            _ => {}
        }
        let mut usable = self.usable(registry)?;
        // A scan must not take the place of the user's only connection.
        if name.is_none() && self.in_scope().next().is_some() {
            usable.retain(|it| it.is_configured || !it.name.starts_with(Instance::PREFIX));
        }
        // One connection's problem must not make another the only one.
        let troubled = self.in_scope().filter(|entry| entry.enabled && (!entry.is_stranger || usable.is_empty()));
        if let Some(problem) = troubled.filter_map(|entry| entry.problem.clone()).next().filter(|_| usable.len() < 2) {
            return Err(if name.is_none() { problem } else { self.unknown(name, direct, &usable) });
        }
        let is_alias = |connection: &&Connection| connection.aliases.iter().any(|(alias, _)| *alias == connection.name);
        let is_one = usable.iter().skip(1).all(|it| is_alias(&it) && it.target == usable[0].target);
        match name {
            None if is_one && !usable.is_empty() => Ok(usable.remove(0)),
            _ => Err(self.unknown(name, direct, &usable)),
        }
    }

    /// The connection for a review's target, as this process's config has it now.
    ///
    /// A secret is only ever taken from a connection with an identical target.
    pub(crate) fn for_review(&self, name: Option<&str>, target: &Target, registry: &Registry) -> Result<Connection> {
        if let Some(name) = name {
            let connection = self.configured(name, registry).transpose()?;
            return connection.filter(|connection| connection.target.without_secret() == *target).ok_or_else(|| {
                Error::new(Code::ConnectionNotAllowed, format!("`{name}` no longer names {target}"))
                    .help("reject this review, and ask for the write again")
            });
        }
        let own = self.environment.url.iter().filter_map(|url| registry.parse_fixed(url).ok());
        if let Some(own) = own.into_iter().find(|own| own.without_secret() == *target) {
            return self.direct(Some(DEFAULT_NAME), own, registry);
        }
        let mut connection = self.direct(None, target.clone(), registry)?;
        if let Some(entry) = self.connections.iter().find(|entry| entry.serves(target)) {
            (connection.password, connection.target.password) = (entry.password.clone(), entry.target.password.clone());
        }
        Ok(connection)
    }

    /// The entries that names can mean, before any restriction is applied.
    pub fn entries(&self) -> impl Iterator<Item = &Connection> {
        self.connections.iter().filter(|entry| !entry.is_hidden)
    }

    /// For a test of the entry `name`: its first database, where it lists several. Any other text stays as it is.
    pub fn first_name(&self, name: &str) -> String {
        let first = self.entries().find(|entry| entry.name == name).and_then(|it| it.names().into_iter().next());
        first.unwrap_or_else(|| name.to_owned())
    }

    fn in_scope(&self) -> impl Iterator<Item = &Connection> {
        let is_allowed = |entry: &Connection| self.allows(&entry.name) || !self.picked(entry).is_empty();
        self.entries().filter(move |entry| self.environment.url.is_none() && is_allowed(entry))
    }

    /// The entry that `name` means, and the database that the name picks.
    fn entry<'a>(&'a self, name: &'a str) -> Option<(&'a Connection, Option<&'a str>)> {
        self.entries().find_map(|entry| match entry.database_named(name) {
            // `shop/data.db` may be a file, although there is a connection `shop`.
            Some(database) if !entry.offers(database) && Path::new(name).is_file() => None,
            Some(database) => Some((entry, Some(database))),
            None => (entry.name == name).then_some((entry, None)),
        })
    }

    fn configured(&self, name: &str, registry: &Registry) -> Option<Result<Connection>> {
        let (entry, database) = self.entry(name)?;
        let pick = || {
            let mut connection = entry.current(registry)?;
            let database = match (database, &entry.databases, &entry.target.database) {
                (Some(database), ..) if entry.problem.is_none() && !entry.offers(database) => {
                    return Err(entry.refusal_of(database));
                }
                (None, Databases::Listed(listed), own) if !own.as_ref().is_some_and(|own| listed.contains(own)) => {
                    Some(self.only_database(entry, listed)?)
                }
                (database, ..) => database,
            };
            connection.name = name.to_owned();
            connection.target.database = database.map(str::to_owned).or(connection.target.database);
            // Between the user's file and a project's, restrictions follow the target.
            for other in self.connections.iter().filter(|other| other.catalog != entry.catalog) {
                if same_database(other, &connection.target) {
                    connection.tighten(other);
                }
            }
            let allowed = self.allow_through(entry, &mut connection);
            self.admit(connection, allowed)
        };
        Some(pick())
    }

    fn only_database<'a>(&self, entry: &Connection, listed: &'a [String]) -> Result<&'a str> {
        let [only] = listed else {
            let names = text::excerpt(&entry.names().join(", "), 300).into_owned();
            let several = Error::new(Code::UnknownConnection, format!("`{}` has several databases", entry.name));
            return Err(entry.problem.clone().unwrap_or(several.help(format!("use one of {names}"))));
        };
        Ok(only)
    }

    fn unknown(&self, name: Option<&str>, direct: bool, usable: &[Connection]) -> Error {
        let names = || usable.iter().map(|connection| connection.name.as_str());
        let cause = match name {
            Some(_) if self.environment.file_root.is_some() => {
                "`connection` is neither a configured name nor a file under this server's folder".to_owned()
            }
            Some(name) if name.splitn(2, '/').all(is_name) => format!("there is no connection `{name}`"),
            Some(_) if direct => {
                return Error::new(Code::UnknownConnection, "that is no connection's name, URL or SQLite file")
                    .help("write a URL, such as postgres://user@host:5432/database, or see `lazysql list`");
            }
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
            "the user must run `lazysql connection add NAME URL`, or set LAZY_SQL_URL".to_owned()
        })
    }
}
