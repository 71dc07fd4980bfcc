//! Reads the file. One connection that is wrong stops them all.

use std::collections::HashSet;
use std::path::Path;

use lazysql_core::config::{self, PasswordSource, Template};
use lazysql_core::config_edit::TextFile;
use lazysql_core::driver::Secret;
use lazysql_core::{Code, Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};
use toml_edit::{Array, InlineTable, TableLike, Value};

use crate::Connections;
use crate::edit::draft::{Draft, PASSWORD_KEYS};
use crate::edit::{layout, url};

const MOST_CONNECTIONS: usize = 2_000;
/// The keys by which a user narrows what a connection can do or show.
const RESTRICTIONS: [&str; 11] = [
    "enabled",
    "read_only",
    "hardened",
    "policy",
    "environment",
    "databases",
    "role",
    "log_results",
    "terse_errors",
    "max_rows",
    "query_timeout_ms",
];

/// What to do with a connection whose name is taken.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OnClash {
    /// Keep the one that is there.
    #[default]
    Skip,
    /// Replace it. Its password stays if the file has none and the login is the same.
    Overwrite,
    /// Add it as `NAME-imported`.
    KeepBoth,
}

/// How to import.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ImportOptions {
    /// What to do with a name that is taken.
    pub on_clash: OnClash,
    /// Take `password_command`s, which will run on this machine.
    pub allow_commands: bool,
}

/// What an import did, by name.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Imported {
    /// Added as they were.
    pub imported: Vec<String>,
    /// Replaced.
    pub overwritten: Vec<String>,
    /// Left as they were.
    pub skipped: Vec<String>,
    /// Added under these new names.
    pub renamed: Vec<String>,
    /// What the user should know.
    pub notes: Vec<String>,
}

/// One connection of the file, known to be right.
struct Incoming {
    name: String,
    table: InlineTable,
    password: Option<Secret>,
}

impl Connections {
    /// Imports an export of lazysql or of LAZY SQL. Relative paths in it start at its own folder.
    pub fn import(&self, path: &Path, options: ImportOptions) -> Result<Imported> {
        let file = TextFile::read(path)?;
        let text = file.text().ok_or_else(|| in_file(path, invalid("there is no such file", "check the path")))?;
        self.import_text(text, path, options)
    }

    /// Imports `text` as if it were the file at `path`.
    pub fn import_text(&self, text: &str, path: &Path, options: ImportOptions) -> Result<Imported> {
        let (refuse, listed) = (|cause| in_file(path, cause), list(text));
        let (mut incoming, mut notes, mut names) = (Vec::new(), Vec::new(), HashSet::new());
        for (number, entry) in (1..).zip(listed.map_err(refuse)?) {
            let numbered = |cause: Error| Error { message: format!("connection {number}: {}", cause.message), ..cause };
            let entry = self.incoming(entry, path.parent().unwrap_or(path), options, &mut notes);
            let entry = entry.map_err(numbered).map_err(refuse)?;
            if !names.insert(entry.name.clone()) {
                return Err(refuse(numbered(invalid(format!("`{}` comes twice", entry.name), "rename one of them"))));
            }
            incoming.push(entry);
        }
        let (done, more) = self.change(|draft| {
            let mut done = Imported::default();
            incoming.iter().try_for_each(|entry| self.place(draft, entry, options.on_clash, &names, &mut done))?;
            Ok(done)
        })?;
        Ok(Imported { notes: [notes, more].concat(), ..done })
    }

    fn incoming(
        &self,
        entry: Json,
        folder: &Path,
        options: ImportOptions,
        notes: &mut Vec<String>,
    ) -> Result<Incoming> {
        let Json::Object(mut entry) = entry else { return Err(invalid("it isn't an object", "export it again")) };
        entry.retain(|_, value| !value.is_null());
        if entry.contains_key("engine") {
            entry = super::lazy_sql::convert(&entry, notes)?;
        }
        let name = entry.shift_remove("name").and_then(|name| name.as_str().map(str::to_owned));
        let wrong_name =
            || invalid("its `name` is missing, or can't be a name", "use letters, digits, `_`, `-` and `.`");
        let name = name.filter(|name| config::is_name(name)).ok_or_else(wrong_name)?;
        if entry.contains_key("password_command") && !options.allow_commands {
            let cause = format!("`{name}` has a `password_command`, which would run on this machine");
            return Err(invalid(cause, "read it, and import again with commands allowed (--allow-commands)"));
        }
        if entry.get_mut("policy").and_then(|policy| policy.as_object_mut()?.shift_remove("allow")).is_some() {
            notes.push(format!("The allow rules of `{name}` were left out: they would run writes without a review."));
        }
        let mut table = inline(&entry)?;
        self.read_entry(&name, &table)?;
        let text = |key| entry.get(key).and_then(Json::as_str);
        let (url, mut password) = url::split(text("url").unwrap_or_default(), folder, self.registry())?;
        table.insert("url", url.into());
        let given = text("password").map(Template::new).transpose()?;
        if let Some(given) = given.filter(|given| given.has_text() && given.variables().next().is_none()) {
            password = Some(Secret::new(given.text()?));
            table.retain(|key, _| !PASSWORD_KEYS.contains(&key));
        }
        Ok(Incoming { name, table, password })
    }

    fn place(
        &self,
        draft: &mut Draft<'_>,
        entry: &Incoming,
        on_clash: OnClash,
        reserved: &HashSet<String>,
        done: &mut Imported,
    ) -> Result<()> {
        let (mut name, mut table, mut password) = (entry.name.clone(), entry.table.clone(), entry.password.clone());
        let new = self.read_entry(&name, &table)?;
        let mut lacks_password = matches!(new.password, Some(PasswordSource::Keyring(_)));
        match on_clash {
            _ if !draft.has(&name) => done.imported.push(name.clone()),
            OnClash::Skip => {
                done.skipped.push(name);
                return Ok(());
            }
            OnClash::KeepBoth => {
                let numbered = (2..).map(|number| format!("{name}-imported-{number}"));
                let mut names = std::iter::once(format!("{name}-imported")).chain(numbered);
                let free = names.find(|it| !draft.has(it) && !reserved.contains(it)).unwrap_or_default();
                if table.remove("aliases").is_some() {
                    draft.notes.push(format!("`{free}` has no aliases, which could not name both."));
                }
                name = free;
                done.renamed.push(name.clone());
            }
            OnClash::Overwrite => {
                let is_same =
                    |old: &config::Connection| old.problem.is_none() && old.target.login() == new.target.login();
                let old = draft.read(&name).ok();
                let is_same_database =
                    old.as_ref().is_some_and(|old| old.problem.is_some() || old.shares_database(&new.target));
                let notes = carry_restrictions(&name, draft.table(&name)?, &mut table, is_same_database);
                draft.notes.extend(notes);
                let old = old.filter(|old| is_same(old) && old.has_password());
                let own = draft.table(&name)?;
                if let Some(old) = old.filter(|_| password.is_none() && (lacks_password || !new.has_password())) {
                    table.retain(|key, _| !PASSWORD_KEYS.contains(&key));
                    let kept = PASSWORD_KEYS.iter().filter_map(|key| Some((*key, own.get(key)?.as_value()?.clone())));
                    let kept: Vec<_> = kept.collect();
                    password = old.target.password.filter(|_| kept.is_empty());
                    table.extend(kept);
                    lacks_password = false;
                }
                let gone: Vec<_> =
                    own.iter().map(|(key, _)| key.to_owned()).filter(|it| !table.contains_key(it)).collect();
                gone.iter().for_each(|key| layout::unset(own, key));
                done.overwritten.push(name.clone());
            }
        }
        let own: &mut dyn TableLike = if draft.has(&name) { draft.table(&name)? } else { draft.create(&name)? };
        table.into_iter().for_each(|(key, value)| layout::set(own, &key, value));
        let variables =
            ["url", "password"].into_iter().filter_map(|key| Template::new(entry.table.get(key)?.as_str()?).ok());
        let variables: Vec<_> =
            variables.flat_map(|it| it.variables().map(str::to_owned).collect::<Vec<_>>()).collect();
        if !variables.is_empty() {
            draft.notes.push(format!("`{name}` gives its server the value of {}.", variables.join(", ")));
        }
        if lacks_password {
            draft.notes.push(format!("`{name}` needs its password: lazysql connection edit {name} --ask-password"));
        }
        draft.passwords.extend(password.map(|password| (name, password)));
        Ok(())
    }
}

/// A file that says nothing of a restriction doesn't lift it from the same database. Each one's fate is told.
fn carry_restrictions(name: &str, own: &dyn TableLike, new: &mut InlineTable, is_same_database: bool) -> Vec<String> {
    let (old, given, mut kept, mut lost) = (super::keys(own), super::keys(new), Vec::new(), Vec::new());
    for key in RESTRICTIONS.into_iter().filter(|key| old.contains_key(*key) && old.get(*key) != given.get(*key)) {
        match own.get(key).and_then(|item| item.clone().into_value().ok()) {
            Some(value) if is_same_database && !given.contains_key(key) => {
                new.insert(key, value);
                kept.push(key);
            }
            _ => lost.push(key),
        }
    }
    let groups = [("keeps your", kept), ("no longer has your", lost)].into_iter().filter(|(_, keys)| !keys.is_empty());
    groups.map(|(fate, keys)| format!("`{name}` {fate} {}.", keys.join(", "))).collect()
}

fn in_file(path: &Path, cause: Error) -> Error {
    Error { message: format!("{}: {}", path.display(), cause.message), ..cause }
}

/// The file's connections: those of an export, or a bare list.
fn list(text: &str) -> Result<Vec<Json>> {
    let text = text.trim_start_matches('\u{feff}');
    let parsed: Json = serde_json::from_str(text).map_err(|cause| {
        let (line, column) = (cause.line(), cause.column());
        invalid(format!("it isn't JSON, at line {line}, column {column}"), "nothing was imported; export it again")
    })?;
    if parsed.get("version").is_some_and(|version| *version != super::VERSION) {
        return Err(invalid("its `version` isn't 1", "upgrade lazysql"));
    }
    match parsed.get("connections").unwrap_or(&parsed) {
        Json::Array(listed) if listed.len() <= MOST_CONNECTIONS => Ok(listed.clone()),
        Json::Array(_) => Err(invalid(format!("it has more than {MOST_CONNECTIONS} connections"), "split it")),
        _ => Err(invalid("it has no list of `connections`", "make it with `lazysql connection export`")),
    }
}

fn inline(object: &Map<String, Json>) -> Result<InlineTable> {
    object.iter().map(|(key, json)| Ok((key.as_str(), value(json)?))).collect()
}

fn value(json: &Json) -> Result<Value> {
    Ok(match json {
        Json::Null => return Err(invalid("a list or an object holds a null", "remove it")),
        Json::Bool(flag) => (*flag).into(),
        Json::Number(number) => number.as_i64().map_or_else(|| number.as_f64().unwrap_or_default().into(), Value::from),
        Json::String(text) => text.into(),
        Json::Array(values) => values.iter().map(value).collect::<Result<Array>>()?.into(),
        Json::Object(object) => inline(object)?.into(),
    })
}

pub(super) fn invalid(cause: impl Into<String>, help: &str) -> Error {
    Error::new(Code::InvalidConfig, cause).help(help)
}
