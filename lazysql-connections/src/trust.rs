//! A project's catalog, and the user's record of the content that they trust.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use lazysql_core::config::{self, Connection, FileKind, Template, Trust};
use lazysql_core::config_edit::{TextFile, TomlText};
use lazysql_core::{Code, Error, Result};
use serde::{Deserialize, Serialize};

use crate::Connections;

/// The name of a project's catalog.
pub const CATALOG: &str = ".lazy-sql.toml";

/// A catalog as it was when it was read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Catalog {
    /// Where it is.
    pub path: PathBuf,
    /// Its whole content.
    pub text: String,
    /// What the user has said of that content.
    pub trust: Trust,
}

/// What trusting lets one entry of a catalog do.
#[derive(Debug, Clone, Serialize)]
pub struct Grant {
    /// The entry's name.
    pub name: String,
    /// Where it leads, or else its URL as written.
    pub target: String,
    /// The variables whose values go to that server.
    pub variables: Vec<String>,
    /// The command that runs on this machine.
    pub command: Option<String>,
    /// The target of the user's own connection whose name it takes.
    pub replaces: Option<String>,
}

/// `trust.json`. A catalog holds no secret, so it is kept whole.
#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    catalogs: BTreeMap<String, Trusted>,
}

#[derive(Serialize, Deserialize)]
struct Trusted {
    text: String,
    names: Vec<String>,
}

impl Record {
    fn of(file: &TextFile) -> Result<Self> {
        let Some(text) = file.text() else { return Ok(Self { version: 1, catalogs: BTreeMap::new() }) };
        serde_json::from_str(text).ok().filter(|record: &Self| record.version == 1).ok_or_else(|| {
            Error::new(Code::InvalidConfig, format!("{} is damaged, or from a newer lazysql", file.path().display()))
                .help("delete it, and run `lazysql trust` again in each project")
        })
    }
}

impl Connections {
    /// The nearest catalog in `folder` or a parent.
    pub fn catalog_in(&self, folder: &Path) -> Result<Option<Catalog>> {
        let Some(path) = folder.ancestors().map(|dir| dir.join(CATALOG)).find(|path| path.exists()) else {
            return Ok(None);
        };
        let text = TextFile::read(&path)?.text().unwrap_or_default().to_owned();
        let trust = match Record::of(&TextFile::read(self.trust_path())?)?.catalogs.remove(&*path.to_string_lossy()) {
            None => Trust::Stranger,
            Some(trusted) if trusted.text == text => Trust::Trusted,
            Some(trusted) => Trust::Changed(trusted.names),
        };
        Ok(Some(Catalog { path, text, trust }))
    }

    /// The catalog of the working folder.
    pub fn catalog(&self) -> Result<Option<Catalog>> {
        self.0.folder.as_deref().map_or(Ok(None), |folder| self.catalog_in(folder))
    }

    /// What trusting `catalog` would allow. It fails on a catalog that can't be used.
    pub fn grants(&self, catalog: &Catalog) -> Result<Vec<Grant>> {
        let (own, document) = (self.own()?, TomlText::parse(&catalog.path, &catalog.text)?.document);
        let grant = |entry: &Connection| {
            let table = &document["db"][&entry.name];
            let text = |key| table.get(key).and_then(|item| item.as_str());
            let url = text("url")?;
            let templates = ["url", "password", "ssh"].into_iter().filter_map(|key| Template::new(text(key)?).ok());
            let replaced = own.entries().find(|own| own.own_names().any(|it| entry.own_names().any(|name| name == it)));
            let command = table.get("password_command").and_then(|item| item.as_value());
            Some(Grant {
                name: entry.name.clone(),
                target: if entry.problem.is_none() { entry.target.to_string() } else { url.to_owned() },
                variables: templates.flat_map(|it| it.variables().map(str::to_owned).collect::<Vec<_>>()).collect(),
                command: command.map(|command| command.clone().decorated("", "").to_string()),
                replaces: replaced.map(|own| own.target.to_string()),
            })
        };
        Ok(self.entries_of(catalog)?.iter().filter_map(grant).collect())
    }

    /// Trusts the content that `catalog` had when it was read, at its path.
    pub fn trust(&self, catalog: &Catalog) -> Result<()> {
        let (entries, grants) = (self.entries_of(catalog)?, self.grants(catalog)?);
        let granted = entries.iter().filter(|entry| grants.iter().any(|grant| grant.name == entry.name));
        let names: Vec<_> = granted.flat_map(Connection::own_names).map(str::to_owned).collect();
        self.record(&catalog.path, || Some(Trusted { text: catalog.text.clone(), names: names.clone() }))
    }

    /// Makes the catalog at `path` a stranger again.
    pub fn distrust(&self, path: &Path) -> Result<()> {
        self.record(path, || None)
    }

    pub(crate) fn entries_of(&self, catalog: &Catalog) -> Result<Vec<Connection>> {
        config::parse(&catalog.path, &catalog.text, FileKind::Catalog, self.registry())
    }

    fn record(&self, path: &Path, trusted: impl Fn() -> Option<Trusted>) -> Result<()> {
        let update = |file: &TextFile| {
            let (mut record, path) = (Record::of(file)?, path.to_string_lossy().into_owned());
            record.catalogs.remove(&path);
            record.catalogs.extend(trusted().map(|trusted| (path, trusted)));
            Ok(Some(serde_json::to_string_pretty(&record).unwrap_or_default()))
        };
        TextFile::update(&self.trust_path(), update).map(drop)
    }

    fn trust_path(&self) -> PathBuf {
        self.path().with_file_name("trust.json")
    }
}
