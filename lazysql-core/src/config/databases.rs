//! One entry's several databases: `NAME/DATABASE`, aliases and the allowlist.

use super::Connection;
use crate::driver::Target;
use crate::error::{Code, Error};
use crate::text;

/// Which databases of its server an entry offers as `NAME/DATABASE`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Databases {
    /// None but the URL's own.
    #[default]
    Own,
    /// Whichever the login can open.
    Any,
    /// These.
    Listed(Vec<String>),
}

impl Databases {
    /// The databases in a typed list, where `*` alone means any. An empty list says nothing.
    pub fn of(names: &[String]) -> Option<Self> {
        match names {
            [] => None,
            [any] if any == "*" => Some(Self::Any),
            listed => Some(Self::Listed(listed.iter().map(|name| name.trim().to_owned()).collect())),
        }
    }
}

/// Whether `name` can be a database's name in a connection's name, and so in a log.
pub(super) fn is_database(name: &str) -> bool {
    (1..=128).contains(&name.chars().count()) && !name.contains(|c| text::is_hidden(c) || "/\\:,".contains(c))
}

impl Connection {
    /// Whether this entry stands for that database of its server.
    pub(super) fn offers(&self, database: &str) -> bool {
        match &self.databases {
            Databases::Own => {
                self.target.database.as_deref() == Some(database) || self.aliases.iter().any(|(_, it)| it == database)
            }
            Databases::Any => is_database(database),
            Databases::Listed(listed) => listed.iter().any(|listed| listed == database),
        }
    }

    /// Whether this entry leads to exactly `target`, so that its secret is that target's.
    pub(super) fn serves(&self, target: &Target) -> bool {
        let own = Target { database: target.database.clone(), ..self.target.without_secret() };
        let is_offered = target.database == self.target.database || target.database.iter().any(|it| self.offers(it));
        self.problem.is_none() && is_offered && own == target.without_secret()
    }

    /// The database that `name` picks of this entry: by an alias, or as `NAME/DATABASE`.
    pub(super) fn database_named<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        let alias = self.aliases.iter().find(|(alias, _)| alias == name).map(|(_, database)| database.as_str());
        alias.or_else(|| name.strip_prefix(&self.name)?.strip_prefix('/').filter(|it| is_database(it)))
    }

    /// The names under which it is listed: its own or one for each database, and then its aliases.
    pub fn names(&self) -> Vec<String> {
        let own = match &self.databases {
            Databases::Listed(listed) => listed.iter().map(|database| format!("{}/{database}", self.name)).collect(),
            _ => vec![self.name.clone()],
        };
        own.into_iter().chain(self.aliases.iter().map(|(alias, _)| alias.clone())).collect()
    }

    /// Keeps only the allowed databases that are also among `others`.
    pub(super) fn allow_only(&mut self, others: &[String]) {
        self.allowed_databases.get_or_insert_with(|| others.to_vec()).retain(|name| others.contains(name));
    }

    /// The refusal of a database that this connection doesn't allow.
    pub(crate) fn refusal_of(&self, database: &str) -> Error {
        let cause = format!("the database `{}` is not allowed on `{}`", text::excerpt(database, 128), self.name);
        Error::new(Code::ConnectionNotAllowed, cause).help(match self.allowed_databases.as_deref() {
            Some(allowed @ [_, ..]) => format!("nothing ran; it allows {}", text::excerpt(&allowed.join(", "), 300)),
            _ => "nothing ran; only the user can add it to the connection's `databases`".to_owned(),
        })
    }
}
