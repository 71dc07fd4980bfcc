//! How a registration stands.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;

use super::access::Access;
use super::entry;
use super::file::TextFile;
use super::host::{Host, is_program};
use super::plan::Settings;
use super::tool::{Scope, Tool};
use crate::error::{Code, Error, Result};
use crate::text::shell_word;

/// Whether a tool will start lazysql.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum State {
    /// The tool has no entry.
    NotRegistered,
    /// It has one, whose program exists.
    Registered,
    /// The entry is turned off.
    Disabled,
    /// The entry's program is gone, or can't be run.
    CommandMissing,
    /// The entry starts something else, or has a setting that lazysql refuses.
    Invalid,
    /// The file can't be read or parsed.
    Unreadable,
}

/// One tool in one scope.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Registration {
    /// The tool.
    pub tool: Tool,
    /// The scope.
    #[serde(flatten)]
    pub scope: Scope,
    /// Whether the tool seems to be installed.
    pub found: bool,
    /// The file that has the entry, or would get it.
    pub file: PathBuf,
    /// How it stands.
    pub state: State,
    /// The program that the entry starts.
    pub command: Option<String>,
    /// The data folder that the entry names.
    pub data_dir: Option<String>,
    /// What the entry allows.
    pub access: Option<Access>,
    /// Whether the entry names a database of its own, in place of the configured connections.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_own_database: bool,
    /// What is wrong, and the next step.
    pub problem: Option<Error>,
}

impl Registration {
    pub(super) fn read(tool: Tool, scope: &Scope, host: &Host) -> Result<Self> {
        let files = tool.files(scope, host)?;
        let mut registration = Self {
            tool,
            scope: scope.clone(),
            found: tool.is_found(host),
            file: files[0].clone(),
            state: State::NotRegistered,
            command: None,
            data_dir: None,
            access: None,
            has_own_database: false,
            problem: None,
        };
        if let Some((file, entry)) =
            files.iter().find_map(|file| Some((file, entry_in(tool, scope, file).transpose()?)))
        {
            registration.file = file.clone();
            (registration.state, registration.problem) = match entry {
                Ok(entry) => registration.judge(&entry, host),
                Err(error) => (State::Unreadable, Some(error)),
            };
        }
        Ok(registration)
    }

    /// The shell command that registers again with the same access.
    pub fn register_command(&self) -> String {
        let mut command = format!("lazysql register {}", self.tool);
        if let Scope::Workspace(folder) = &self.scope {
            command += &format!(" --workspace {}", shell_word(&folder.to_string_lossy()));
        }
        let access = self.access.clone().unwrap_or_default();
        if let Some(names) = access.connections {
            command += &format!(" --connections {}", shell_word(&names.join(",")));
        }
        command + if access.read_only { " --read-only" } else { "" }
    }

    fn judge(&mut self, entry: &Value, host: &Host) -> (State, Option<Error>) {
        let (words, access) = (entry::words(entry), entry::access(self.tool, entry));
        let program = entry::subcommand(&words).and_then(|at| words[at - 1].as_str());
        let first = words.first().and_then(Value::as_str);
        // Behind a wrapper, both it and lazysql must be there.
        let programs = first.into_iter().chain(program.filter(|program| Path::new(program).is_absolute()));
        self.command = programs.clone().next_back().map(str::to_owned);
        self.data_dir =
            entry::variables(self.tool, entry).get(entry::DATA_DIR).and_then(Value::as_str).map(str::to_owned);
        self.access = access.clone().ok();
        self.has_own_database = entry::variables(self.tool, entry).contains_key("LAZY_SQL_URL")
            || words.iter().filter_map(Value::as_str).any(|word| word.starts_with("--url") || word == "--db-env");
        let again = format!("run: {}", self.register_command());
        let (state, cause, help) = if let Err(error) = access {
            (State::Invalid, format!("is refused: {}", error.message), error.help.unwrap_or(again))
        } else if program.is_none() {
            (State::Invalid, "doesn't start `lazysql mcp`".to_owned(), again)
        } else if let Some(gone) = programs.clone().find(|program| self.is_missing(program, host)) {
            (State::CommandMissing, format!("starts {gone}, which is missing or can't be run"), again)
        } else if entry["enabled"] == false || entry["disabled"] == true {
            (State::Disabled, "is turned off".to_owned(), format!("turn it on in {}", self.tool.title()))
        } else {
            return (State::Registered, None);
        };
        (
            state,
            Some(Error::new(Code::InvalidConfig, format!("`lazy-sql` in {} {cause}", self.file.display())).help(help)),
        )
    }

    fn is_missing(&self, program: &str, host: &Host) -> bool {
        let path = match &self.scope {
            Scope::Workspace(folder) => folder.join(program),
            Scope::User => program.into(),
        };
        // Only the tool knows what its variables hold.
        !program.contains(['$', '{']) && !is_program(&path) && host.programs(program).is_empty()
    }
}

pub(super) fn entry_in(tool: Tool, scope: &Scope, file: &Path) -> Result<Option<Value>> {
    Ok(Settings::parse(tool, scope, &TextFile::read(file)?)?.entry)
}
