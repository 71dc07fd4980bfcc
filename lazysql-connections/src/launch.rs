//! How an AI tool starts lazysql for some of these connections.

use std::sync::Arc;

use lazysql_core::Result;
use lazysql_core::config::{Config, Resolver};
use lazysql_core::config_edit::{Access, Host, Launch, Scope, TextFile};

use crate::Connections;

impl Connections {
    /// The names that a registration in `scope` can be limited to.
    pub fn names_in(&self, scope: &Scope) -> Result<Vec<String>> {
        Ok(names(&*self.config_of(scope)?))
    }

    /// The launch of this program in `scope`, for the `chosen` connections or for all.
    pub fn launch(&self, host: &Host, scope: &Scope, chosen: Option<&[String]>, read_only: bool) -> Result<Launch> {
        let config = self.config_of(scope)?;
        let names = names(&config);
        // An entry for a whole server doesn't list its databases.
        let is_database =
            |name: &&String| name.contains('/') && config.select(Some(name), false, self.registry()).is_ok();
        let known: Vec<_> =
            names.iter().chain(chosen.into_iter().flatten().filter(is_database)).map(String::as_str).collect();
        let launch = Launch::new(host.own_program()?, Access::new(chosen, read_only, &known)?);
        Ok(launch.forwarding(TextFile::read(self.path())?.text().unwrap_or_default()))
    }

    fn config_of(&self, scope: &Scope) -> Result<Arc<Config>> {
        match scope {
            Scope::User => self.config(),
            Scope::Workspace(folder) => self.config_in(folder),
        }
    }
}

fn names(config: &Config) -> Vec<String> {
    let mut names: Vec<_> =
        config.entries().flat_map(|entry| [vec![entry.name.clone()], entry.names()].concat()).collect();
    names.dedup();
    names
}
