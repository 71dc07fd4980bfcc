//! One edit of one tool's file, worked out from its text, and the account of it that the user gets.

use std::path::PathBuf;

use serde::Serialize;
use serde_json::Value;

use super::access::Access;
use super::entry::{self, Launch};
use super::file::TextFile;
use super::host::Host;
use super::syntax::{Scaffold, Slot, Syntax, lookup};
use super::tool::{Scope, Tool};
use crate::error::{Code, Error, Result};

/// Whether to write.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Make the change.
    Write,
    /// Only say what would change.
    DryRun,
}

/// What happens to the entry.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// It is new.
    Added,
    /// It was there, and differed.
    Updated,
    /// It is taken out.
    Removed,
    /// It was already as asked.
    Unchanged,
}

/// What registering or unregistering did, or would do, to one file.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Change {
    /// The tool's file.
    pub file: PathBuf,
    /// What happens to the entry.
    pub action: Action,
    /// A unified diff of the entry. Text that lazysql didn't write may be a secret, and is shown as `…`.
    pub diff: String,
    /// The access that the entry gave before.
    pub previous: Option<Access>,
    /// The backup, if this edit made it.
    pub backup: Option<PathBuf>,
}

/// A tool's file, parsed.
pub(super) struct Settings<'a> {
    tool: Tool,
    syntax: &'static dyn Syntax,
    file: &'a TextFile,
    keys: &'static [&'static str],
    pub(super) entry: Option<Value>,
}

pub(super) struct Plan {
    pub(super) change: Change,
    /// The file's new text, or `None` for no file.
    pub(super) text: Option<String>,
    pub(super) scaffold: Scaffold,
    /// Whether the old text holds anything but what lazysql put there.
    pub(super) needs_backup: bool,
}

impl<'a> Settings<'a> {
    pub(super) fn parse(tool: Tool, scope: &Scope, file: &'a TextFile) -> Result<Self> {
        let syntax = tool.syntax(scope);
        let document = syntax.read(file.path(), file.text().unwrap_or_default())?;
        let keys = tool.keys(&document);
        if tool == Tool::ClaudeCode && keys.len() == 1 {
            let cause = format!("{} has its servers at the top, where Claude Code doesn't look", file.path().display());
            return Err(Error::new(Code::InvalidConfig, cause).help("move them into an `mcpServers` object"));
        }
        Ok(Self { tool, syntax, file, keys, entry: lookup(&document, keys).cloned() })
    }

    /// Plans to put in the entry for `launch`, or with `None` to take it out.
    pub(super) fn plan(&self, launch: Option<&Launch>, host: &Host, mut scaffold: Scaffold) -> Result<Plan> {
        let (tool, file, old) = (self.tool, self.file.path(), self.entry.as_ref());
        if launch.is_some()
            && old.is_some_and(|old| ["url", "httpUrl", "serverUrl"].iter().any(|key| old.get(key).is_some()))
        {
            return Err(Error::new(
                Code::InvalidConfig,
                format!("`lazy-sql` in {} is a remote server", file.display()),
            )
            .help(format!("rename it, or remove it with `lazysql unregister {tool}`")));
        }
        let slot = Slot { syntax: self.syntax, file, keys: self.keys };
        let new = launch.map(|launch| launch.entry(tool, host, old)).transpose()?;
        let without = match (self.file.text(), old) {
            (Some(text), Some(_)) => slot.take(text, &scaffold)?,
            (text, _) => text.map(str::to_owned),
        };
        let needs_backup = without.is_some();
        let text = new.as_ref().map_or(Ok(without), |new| slot.put(self.file.text(), new, &mut scaffold).map(Some))?;
        let action = match (old, &new) {
            _ if old == new.as_ref() => Action::Unchanged,
            (None, _) => Action::Added,
            (_, None) => Action::Removed,
            _ => Action::Updated,
        };
        let fresh = launch.map(|launch| launch.entry(tool, host, None)).transpose()?.unwrap_or_default();
        let [before, after] =
            [old, new.as_ref()].map(|entry| entry.map(|entry| self.shown(entry, &fresh)).unwrap_or_default());
        let name = file.display().to_string();
        let diff = similar::TextDiff::from_lines(&before, &after)
            .unified_diff()
            .context_radius(99)
            .header(&name, &name)
            .to_string();
        let previous = old.and_then(|old| entry::access(tool, old).ok());
        Ok(Plan {
            change: Change { file: file.into(), action, diff, previous, backup: None },
            text,
            scaffold,
            needs_backup,
        })
    }

    fn shown(&self, entry: &Value, fresh: &Value) -> String {
        let (words, variables) = (entry::words(entry), entry::variables(self.tool, entry));
        let program = entry::subcommand(&words).map(|at| &words[at - 1..=at]).unwrap_or_default();
        let mut public: Vec<&Value> = words.first().into_iter().chain(program).chain(entry.get("type")).collect();
        public.extend(entry::OWN_VARIABLES.iter().filter_map(|name| variables.get(*name)));
        public.extend(entry.get("env_vars").into_iter().chain(entry.get("tools")).chain(leaves(fresh)));
        self.syntax.show(self.keys, &masked(entry, &public))
    }
}

fn leaves(value: &Value) -> Vec<&Value> {
    match value {
        Value::Array(values) => values.iter().flat_map(leaves).collect(),
        Value::Object(table) => table.values().flat_map(leaves).collect(),
        leaf => vec![leaf],
    }
}

fn masked(value: &Value, public: &[&Value]) -> Value {
    match value {
        _ if public.contains(&value) => value.clone(),
        Value::Array(values) => values.iter().map(|value| masked(value, public)).collect(),
        Value::Object(table) => table.iter().map(|(key, value)| (key, masked(value, public))).collect(),
        Value::String(_) => "…".into(),
        other => other.clone(),
    }
}
