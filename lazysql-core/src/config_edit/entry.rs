//! The entry that starts lazysql, in each tool's words.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::access::{Access, no_connections};
use super::host::{Host, Platform};
use super::tool::Tool;
use crate::config::{Environment, Template};
use crate::error::{Code, Error, Result};

/// The server's name in every tool.
pub const ENTRY_NAME: &str = "lazy-sql";

const ALLOWED: &str = "LAZY_SQL_ALLOWED_CONNECTIONS";
const READ_ONLY: &str = "LAZY_SQL_FORCE_READ_ONLY";
pub(super) const DATA_DIR: &str = "LAZY_SQL_DATA_DIR";
/// The variables that lazysql writes, which hold no secret.
pub(super) const OWN_VARIABLES: [&str; 3] = [ALLOWED, READ_ONLY, DATA_DIR];

/// Codex passes on only the variables it is told to. A review window, the keyring and SSH tunnels need these, and a
/// restriction set in the user's shell must not be lost.
const CODEX_VARIABLES: [&str; 9] = [
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "XDG_RUNTIME_DIR",
    "XDG_CURRENT_DESKTOP",
    "DBUS_SESSION_BUS_ADDRESS",
    "SSH_AUTH_SOCK",
    ALLOWED,
    READ_ONLY,
];

/// How a tool is to start lazysql.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Launch {
    /// The program's absolute path: see [`Host::own_program`].
    pub program: PathBuf,
    /// What the server may do.
    pub access: Access,
    /// Variables that the connections refer to. Tools that hide variables are told these names, never their values.
    pub variables: Vec<String>,
}

impl Launch {
    /// Starts `program` with this access.
    pub fn new(program: impl Into<PathBuf>, access: Access) -> Self {
        Self { program: program.into(), access, variables: Vec::new() }
    }

    /// Also forwards each variable that a lazysql config's text refers to as `${NAME}`.
    #[must_use]
    pub fn forwarding(mut self, config: &str) -> Self {
        let lines = config.lines().filter(|line| !line.trim_start().starts_with('#'));
        for template in lines.filter_map(|line| Template::new(line).ok()) {
            self.variables.extend(template.variables().map(str::to_owned));
        }
        self
    }

    /// The entry for `tool`: the `old` one, if any, with lazysql's own parts brought up to date.
    pub(super) fn entry(&self, tool: Tool, host: &Host, old: Option<&Value>) -> Result<Value> {
        if self.access.connections.as_ref().is_some_and(Vec::is_empty) {
            return Err(no_connections());
        }
        let mut entry = old.and_then(Value::as_object).cloned().unwrap_or_default();
        let words = command_line(literal(tool, &self.program)?, &old.map(words).unwrap_or_default());
        if let Some(kind) = kind(tool) {
            entry.insert("type".into(), kind.into());
        }
        if tool == Tool::Opencode {
            entry.insert("command".into(), words.into());
        } else {
            entry.extend([("command".into(), words[0].clone()), ("args".into(), words[1..].into())]);
        }
        let variables = self.environment(tool, host, old.map(|old| variables(tool, old)).unwrap_or_default())?;
        if !variables.is_empty() || entry.contains_key(environment_key(tool)) {
            entry.insert(environment_key(tool).into(), variables.into());
        }
        if tool == Tool::Copilot {
            entry.entry("tools").or_insert(json!(["*"]));
        }
        if tool == Tool::Codex {
            let mut names = entry.get("env_vars").and_then(Value::as_array).cloned().unwrap_or_default();
            for name in CODEX_VARIABLES.into_iter().chain(self.variables.iter().map(String::as_str)) {
                if !names.contains(&name.into()) {
                    names.push(name.into());
                }
            }
            entry.insert("env_vars".into(), names.into());
        }
        Ok(entry.into())
    }

    fn environment(&self, tool: Tool, host: &Host, mut variables: Map<String, Value>) -> Result<Map<String, Value>> {
        if let Some(folder) = host.path(DATA_DIR) {
            variables.insert(DATA_DIR.into(), literal(tool, &folder)?.into());
        }
        let allowed = self.access.connections.as_ref().map(|names| names.join(","));
        for (name, value) in [(ALLOWED, allowed), (READ_ONLY, self.access.read_only.then(|| "1".to_owned()))] {
            match value {
                Some(value) => variables.insert(name.into(), value.into()),
                None => variables.shift_remove(name),
            };
        }
        // Gemini hides the variables that look like credentials, unless the entry names them.
        if tool == Tool::Gemini {
            if host.platform == Platform::Linux {
                // It passes an unset one as empty, which X11 wouldn't take for its default.
                variables.entry("XAUTHORITY").or_insert("${XAUTHORITY:-$HOME/.Xauthority}".into());
            }
            for name in &self.variables {
                variables.entry(name).or_insert(format!("${{{name}}}").into());
            }
        }
        Ok(variables)
    }
}

fn kind(tool: Tool) -> Option<&'static str> {
    match tool {
        Tool::ClaudeCode | Tool::Cursor | Tool::Copilot => Some("stdio"),
        Tool::Opencode => Some("local"),
        _ => None,
    }
}

/// A path as text that the tool will take as it stands.
fn literal(tool: Tool, path: &Path) -> Result<&str> {
    let expanded: &[&str] = match tool {
        Tool::Codex | Tool::Zed => &[],
        Tool::Gemini => &["$"],
        Tool::Opencode => &["{env:", "{file:"],
        _ => &["${"],
    };
    let why = match path.to_str() {
        None => "it isn't Unicode".to_owned(),
        Some(_) if !path.is_absolute() => "it isn't absolute".to_owned(),
        Some(text) => match expanded.iter().find(|mark| text.contains(*mark)) {
            Some(mark) => format!("it would take `{mark}` for a variable"),
            None => return Ok(text),
        },
    };
    Err(Error::new(Code::InvalidArgument, format!("{} can't use the path {}: {why}", tool.title(), path.display()))
        .help("move it, or link to it from a plainer path"))
}

/// `program mcp`, with the options that the user put after it, and any wrapper (such as `op run --`) before it.
fn command_line(program: &str, old: &[Value]) -> Vec<Value> {
    let (wrapper, options) = match subcommand(old) {
        Some(at) if old[at - 1].as_str().is_some_and(|word| Path::new(word).is_absolute()) => {
            (&old[..at - 1], &old[at + 1..])
        }
        Some(at) => (&[][..], &old[at + 1..]),
        None => (&[][..], &[][..]),
    };
    [wrapper, &[program.into(), "mcp".into()], options].concat()
}

/// Where `mcp` stands in a command line, after the program.
pub(super) fn subcommand(words: &[Value]) -> Option<usize> {
    words.iter().position(|word| word == "mcp").filter(|at| *at > 0)
}

/// An entry's command and its arguments.
pub(super) fn words(entry: &Value) -> Vec<Value> {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_else(|| vec![value.clone()]);
    [entry.get("command"), entry.get("args")].into_iter().flatten().flat_map(list).collect()
}

pub(super) fn environment_key(tool: Tool) -> &'static str {
    if tool == Tool::Opencode { "environment" } else { "env" }
}

pub(super) fn variables(tool: Tool, entry: &Value) -> Map<String, Value> {
    entry[environment_key(tool)].as_object().cloned().unwrap_or_default()
}

/// The access that an entry gives, read as the server will read it.
pub(super) fn access(tool: Tool, entry: &Value) -> Result<Access> {
    let text = |value: Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let own = variables(tool, entry).into_iter().filter(|(name, _)| [ALLOWED, READ_ONLY].contains(&name.as_str()));
    let read = Environment::parse(own.map(|(name, value)| (name.into(), text(value).into())))?;
    Ok(Access { connections: read.allowed_connections, read_only: read.force_read_only })
}
