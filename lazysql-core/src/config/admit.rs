//! Whether a target may be used, and under which restrictions. Those follow the database, whatever it is called.

use super::{Config, Connection, Databases};
use crate::driver::{Address, Registry, Target};
use crate::error::{Code, Error, Result};

impl Config {
    /// A target given by URL gets the restrictions of every entry for the same database.
    pub(super) fn direct(&self, name: Option<&str>, target: Target, registry: &Registry) -> Result<Connection> {
        let mut connection = Connection::to(name.map_or_else(|| target.to_string(), str::to_owned), target);
        let (mut allowed, mut is_offered, mut fences) = (self.allows(&connection.name), false, Vec::new());
        let is_open = allowed;
        for entry in &self.connections {
            let entry = entry.current(registry)?;
            if same_database(&entry, &connection.target) {
                connection.tighten(&entry);
                let Target { database, tunnel, .. } = &connection.target;
                let is_own = *database == entry.target.database || database.iter().any(|it| entry.offers(it));
                if is_own && entry.problem.is_none() {
                    is_offered = true;
                    allowed |=
                        !is_open && *tunnel == entry.target.tunnel && self.allow_through(&entry, &mut connection);
                }
            } else if same_server(&entry.target, &connection.target) && entry.allowed_databases.is_some() {
                fences.push(entry);
            }
        }
        // An allowlist also holds against a URL for another database of its server, unless that has its own entry.
        fences.iter().filter(|_| !is_offered).for_each(|entry| connection.tighten(entry));
        self.admit(connection, allowed)
    }

    pub(super) fn allows(&self, name: &str) -> bool {
        self.environment.allowed_connections.as_ref().is_none_or(|names| names.iter().any(|allowed| allowed == name))
    }

    /// The databases of `entry` that the environment allows one by one.
    pub(super) fn picked(&self, entry: &Connection) -> Vec<String> {
        let names = self.environment.allowed_connections.iter().flatten();
        names.filter_map(|name| entry.database_named(name)).filter(|it| entry.offers(it)).map(str::to_owned).collect()
    }

    /// Whether the environment allows `connection` as one of `entry`. Allowing some of its databases bars the others.
    pub(super) fn allow_through(&self, entry: &Connection, connection: &mut Connection) -> bool {
        if self.allows(&entry.name) {
            return true;
        }
        let picked = self.picked(entry);
        let is_picked = connection.target.database.as_ref().is_some_and(|database| picked.contains(database));
        if is_picked {
            connection.allow_only(&picked);
        }
        is_picked
    }

    pub(super) fn admit(&self, mut connection: Connection, allowed: bool) -> Result<Connection> {
        let refuse = |why: &str, help: &str| {
            Err(Error::new(Code::ConnectionNotAllowed, format!("`{}` {why}", connection.name)).help(help))
        };
        if !allowed {
            return refuse("is not in LAZY_SQL_ALLOWED_CONNECTIONS", "use an allowed connection, or ask the user");
        }
        if let Some(problem) = connection.problem {
            return Err(problem);
        }
        if !connection.enabled {
            return refuse(
                "is disabled",
                "only the user can enable it, in config.toml or the project's .lazy-sql.toml",
            );
        }
        match (&connection.allowed_databases, &connection.target.database) {
            (Some(allowed), Some(database)) if !allowed.contains(database) => {
                return Err(connection.refusal_of(database));
            }
            (Some(_), None) if !matches!(connection.target.address, Address::File(_)) => {
                return refuse("names no database, and only some are allowed there", "name one of them");
            }
            _ => {}
        }
        connection.read_only |= self.environment.force_read_only;
        connection.limits.tighten(&self.environment.limits);
        Ok(connection)
    }
}

/// Whether `target` may be a database of `entry`, whatever the login. In doubt it is.
pub(super) fn same_database(entry: &Connection, target: &Target) -> bool {
    let Some(wanted) = &target.database else { return same_server(&entry.target, target) };
    let is_wanted = |name: &String| name.eq_ignore_ascii_case(wanted);
    let is_offered = match &entry.databases {
        Databases::Own => {
            entry.target.database.iter().all(is_wanted) || entry.aliases.iter().any(|it| is_wanted(&it.1))
        }
        Databases::Any => true,
        Databases::Listed(listed) => listed.iter().any(is_wanted),
    };
    is_offered && same_server(&entry.target, target)
}

fn same_server(a: &Target, b: &Target) -> bool {
    // At the far end of a tunnel, `localhost` is the SSH server.
    let machine = |target: &Target| {
        let host = match (&target.address, &target.tunnel) {
            (Address::Tcp { host, .. }, _) if !target.address.is_local() => host,
            (_, tunnel) => tunnel.as_ref()?.host(),
        };
        let is_this_one = Address::Tcp { host: host.to_owned(), port: 0 }.is_local();
        (!is_this_one).then(|| host.trim_end_matches('.').to_ascii_lowercase())
    };
    let same_place = match (&a.address, &b.address) {
        (Address::File(a), Address::File(b)) => a == b || same_file::is_same_file(a, b).unwrap_or(false),
        (Address::Tcp { port, .. }, Address::Tcp { port: other, .. }) => port == other && machine(a) == machine(b),
        // A socket's path doesn't tell which local port belongs to its server.
        _ => machine(a) == machine(b),
    };
    a.driver == b.driver && same_place
}
