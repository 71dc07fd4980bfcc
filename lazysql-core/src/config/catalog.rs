//! Lays a project's catalog over the user's own connections.

use std::path::Path;

use super::{Config, Connection};
use crate::error::{Code, Error};

/// What the user has said of a catalog.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Trust {
    /// Nothing. It can only tighten access.
    Stranger,
    /// This very content is trusted.
    Trusted,
    /// Other content was trusted, which had these names.
    Changed(Vec<String>),
}

impl Config {
    /// This config with the `entries` of the catalog at `path`.
    #[must_use]
    pub fn with_catalog(&self, path: &Path, mut entries: Vec<Connection>, trust: &Trust) -> Self {
        let mut own = self.connections.clone();
        let clashes = |a: &Connection, b: &Connection| a.own_names().any(|name| b.own_names().any(|it| it == name));
        entries.iter_mut().for_each(|entry| entry.is_stranger = *trust != Trust::Trusted);
        for connection in &mut own {
            let is_replaced = |entry: &Connection| *trust == Trust::Trusted && !entry.url.expose().is_empty();
            let same = |entry: &&Connection| clashes(entry, connection) && !is_replaced(entry);
            let tighter: Vec<_> = entries.iter().filter(same).collect();
            tighter.into_iter().for_each(|entry| connection.tighten(entry));
        }
        // An entry without a URL has done all that it can.
        entries.retain(|entry| !entry.url.expose().is_empty());
        if *trust == Trust::Trusted {
            for entry in &mut entries {
                entry.inherit(&self.connections);
            }
            let is_shadowed = |connection: &Connection| entries.iter().any(|entry| entry.name == connection.name);
            own.iter_mut().filter(|it| is_shadowed(it)).for_each(|connection| connection.is_hidden = true);
            entries.extend(own);
            return Self { connections: entries, ..self.clone() };
        }
        let refusal = |name: &str, why: &str| {
            let cause = format!("`{name}` is named in {}, which {why}", path.display());
            let help = "the user must read it and run `lazysql trust` in that folder; an agent must not";
            Some(Error::new(Code::ConnectionNotAllowed, cause).help(help))
        };
        let why = if *trust == Trust::Stranger { "isn't trusted" } else { "has changed since it was trusted" };
        if let Trust::Changed(former) = trust {
            // Such a name meant the catalog's database, and must not quietly come to mean another.
            for connection in &mut own {
                let was_taken = connection.own_names().any(|name| former.iter().any(|former| former == name));
                if was_taken || entries.iter().any(|entry| clashes(entry, connection)) {
                    connection.problem = refusal(&connection.name, why);
                }
            }
        }
        for entry in &mut entries {
            entry.problem = refusal(&entry.name, why);
            entry.is_hidden = own.iter().any(|connection| connection.name == entry.name);
            entry.is_stranger = !matches!(trust, Trust::Changed(former) if former.contains(&entry.name));
            (entry.password, entry.target.password) = (None, None);
        }
        own.extend(entries);
        Self { connections: own, ..self.clone() }
    }
}

impl Connection {
    /// Its name and its aliases.
    pub fn own_names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.name.as_str()).chain(self.aliases.iter().map(|(alias, _)| alias.as_str()))
    }

    /// Takes the user's secret for the very same target.
    fn inherit(&mut self, own: &[Connection]) {
        let target = self.target.clone();
        let lenders = own.iter().filter(|connection| connection.has_password() && connection.serves(&target));
        if let Some(lender) = lenders.min_by_key(|lender| lender.name != self.name).filter(|_| !self.has_password()) {
            (self.password, self.target.password) = (lender.password.clone(), lender.target.password.clone());
        }
    }
}
