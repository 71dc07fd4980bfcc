//! The connections as the user's own overview shows them, and as a form edits them. It holds no password.

use std::path::PathBuf;
use std::sync::Arc;

use lazysql_core::config::{Config, Connection, Resolver, Template};
use lazysql_core::config_edit::TomlText;
use lazysql_core::driver::form::Values;
use lazysql_core::{Error, Result};
use serde::Serialize;
use serde_json::{Map, Value as Json};
use toml_edit::TableLike;

use crate::Connections;
use crate::edit::{layout, url};

/// One `[db.NAME]` table.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Entry {
    /// Its name.
    pub name: String,
    /// Its driver's name, unless it has a problem.
    pub driver: Option<String>,
    /// Where it leads, unless it has a problem.
    pub target: Option<String>,
    /// Why it can't be used now.
    pub problem: Option<Error>,
    /// The project's catalog, if it comes from one. Then it has no `url`, `fields` or `keys`.
    pub catalog: Option<PathBuf>,
    /// Whether its name means the catalog's connection in this folder.
    pub shadowed: bool,
    /// The restrictions that the project's catalog adds to it, in words.
    pub imposed: Vec<&'static str>,
    /// Whether it can be used.
    pub enabled: bool,
    /// Whether it refuses writes.
    pub read_only: bool,
    /// Its label, such as `prod`.
    pub environment: Option<String>,
    /// Whether that label means production.
    pub production: bool,
    /// Whether it logs in with a password, wherever that is kept.
    pub has_password: bool,
    /// Its URL as it is written, if the password can be taken out of that.
    pub url: Option<String>,
    /// The same as the values of its driver's form, if that can say all of it.
    pub fields: Option<Values>,
    /// Its other keys as they are written, but for those of the password.
    pub keys: Map<String, Json>,
}

impl Connections {
    /// The entries of `config.toml` and then of the project's catalog, whatever the environment allows.
    pub fn overview(&self) -> Result<Vec<Entry>> {
        let (own, text) = (self.own()?, self.0.file.text()?);
        let document = TomlText::parse(self.path(), &text)?.document;
        let tables = own.entries().filter_map(|entry| Some((entry, layout::entry(&document, &entry.name)?)));
        let mut entries: Vec<_> = tables.map(|(entry, table)| self.editable(entry, table)).collect();
        // A damaged catalog must not keep the user from their own entries.
        if let Some(config) = self.config().ok().filter(|config| !Arc::ptr_eq(config, &own)) {
            let config = Config { connections: config.connections.clone(), ..Config::default() };
            entries.iter_mut().for_each(|entry| self.lay_catalog_over(entry, &config));
            entries.extend(config.entries().filter(|entry| entry.catalog.is_some()).map(listed));
        }
        Ok(entries)
    }

    fn lay_catalog_over(&self, entry: &mut Entry, config: &Config) {
        let Some(merged) = config.entries().find(|it| it.name == entry.name && it.catalog.is_none()) else {
            entry.shadowed = true;
            return;
        };
        let selected = config.select(Some(&config.first_name(&merged.name)), false, self.registry()).ok();
        let actual = selected.as_ref().unwrap_or(merged);
        let imposed =
            [("disabled", entry.enabled && !actual.enabled), ("read-only", actual.read_only && !entry.read_only)];
        entry.imposed = imposed.into_iter().filter_map(|(word, holds)| holds.then_some(word)).collect();
        (entry.environment, entry.production) = (actual.environment.clone(), actual.is_production());
        entry.problem.clone_from(&merged.problem);
    }

    fn editable(&self, connection: &Connection, table: &dyn TableLike) -> Entry {
        let written = table.get("url").and_then(|url| url.as_str()).unwrap_or_default();
        let url = url::split(written, self.folder(), self.registry()).ok().map(|(url, _)| url);
        let fields = url.as_deref().and_then(|url| {
            let plain = Template::new(url).ok().filter(|url| url.variables().next().is_none())?.text().ok()?;
            let target = self.registry().parse(&plain).ok()?;
            let driver = &**self.registry().driver(&target).ok()?;
            driver.form().values(driver, &target)
        });
        let mut keys = crate::transfer::keys(table);
        keys.retain(|key, _| key != "url" && !key.starts_with("password"));
        Entry { url, fields, keys, ..listed(connection) }
    }
}

fn listed(connection: &Connection) -> Entry {
    let target = Some(&connection.target).filter(|_| connection.problem.is_none());
    let is_empty = connection.target.password.as_ref().is_some_and(|password| password.expose().is_empty());
    Entry {
        name: connection.name.clone(),
        driver: target.map(|target| target.driver.clone()),
        target: target.map(ToString::to_string),
        problem: connection.problem.clone(),
        catalog: connection.catalog.clone(),
        shadowed: false,
        imposed: Vec::new(),
        enabled: connection.enabled,
        read_only: connection.read_only,
        environment: connection.environment.clone(),
        production: connection.is_production(),
        has_password: connection.has_password() && !is_empty,
        url: None,
        fields: None,
        keys: Map::new(),
    }
}
