//! The AI tools: their names, their files, and how strictly they read them.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::entry::ENTRY_NAME;
use super::host::{Host, Platform};
use super::json::Json;
use super::syntax::{Syntax, lookup};
use super::toml_syntax::Toml;
use crate::error::{Code, Error, Result};
use crate::text;

/// An AI tool that lazysql can be registered in. It parses from, and prints as, its name on the command line.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Tool {
    /// Claude Code.
    ClaudeCode,
    /// Claude Desktop, which has no workspaces.
    ClaudeDesktop,
    /// Cursor.
    Cursor,
    /// OpenCode 1 and 2.
    Opencode,
    /// Kiro.
    Kiro,
    /// GitHub Copilot, in its CLI and in VS Code.
    Copilot,
    /// Codex.
    Codex,
    /// Gemini CLI.
    Gemini,
    /// Zed.
    Zed,
    /// Devin Desktop, once Windsurf.
    Devin,
}

/// Whom a registration is for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "scope", content = "workspace", rename_all = "lowercase")]
pub enum Scope {
    /// The user, in every folder.
    User,
    /// Whoever opens this folder.
    Workspace(PathBuf),
}

impl Scope {
    /// The scope of a folder, which must exist.
    pub fn workspace(folder: &Path) -> Result<Self> {
        dunce::canonicalize(folder).ok().filter(|folder| folder.is_dir()).map(Self::Workspace).ok_or_else(|| {
            Error::new(Code::InvalidArgument, format!("{} is not a folder", folder.display()))
                .help("give the folder in which you open the AI tool")
        })
    }
}

impl Tool {
    /// Every tool.
    pub const ALL: [Self; 10] = {
        use Tool::*;
        [ClaudeCode, ClaudeDesktop, Cursor, Opencode, Kiro, Copilot, Codex, Gemini, Zed, Devin]
    };

    /// The product's own name.
    pub fn title(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::ClaudeDesktop => "Claude Desktop",
            Self::Cursor => "Cursor",
            Self::Opencode => "OpenCode",
            Self::Kiro => "Kiro",
            Self::Copilot => "GitHub Copilot",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
            Self::Zed => "Zed",
            Self::Devin => "Devin Desktop",
        }
    }

    /// Whether the tool reads servers from a workspace's own files.
    pub fn has_workspaces(self) -> bool {
        self != Self::ClaudeDesktop
    }

    /// What the user must do before the tool uses a new registration.
    pub fn next_step(self, scope: &Scope) -> String {
        let then = match (self, scope) {
            (Self::ClaudeCode, Scope::Workspace(_)) => ", and approve the project's server when it asks",
            (Self::Cursor, Scope::Workspace(_)) => ", and turn the server on in its MCP settings",
            (Self::Gemini, _) | (Self::Codex | Self::Copilot | Self::Zed, Scope::Workspace(_)) => {
                ", and trust the folder"
            }
            _ => "",
        };
        format!("Restart {}{then}.", self.title())
    }

    /// The files in which the tool may have the entry. A new one goes into the first.
    pub fn files(self, scope: &Scope, host: &Host) -> Result<Vec<PathBuf>> {
        match scope {
            Scope::User => self.user_files(host),
            Scope::Workspace(folder) => self.workspace_files(folder),
        }
    }

    fn user_files(self, host: &Host) -> Result<Vec<PathBuf>> {
        Ok(match self {
            Self::ClaudeCode => {
                let early = host.folder("CLAUDE_CONFIG_DIR", ".claude")?.join(".config.json");
                let usual = host.path("CLAUDE_CONFIG_DIR").map_or_else(|| host.home(), Ok)?.join(".claude.json");
                vec![if early.exists() { early } else { usual }]
            }
            Self::ClaudeDesktop => {
                // The Windows Store's build sees its own copy of the roaming folder.
                let package =
                    host.folder("LOCALAPPDATA", "AppData/Local")?.join("Packages").join("Claude_pzs8sxrjxfjjc");
                let store = (host.platform == Platform::Windows && package.exists())
                    .then(|| package.join("LocalCache").join("Roaming"));
                let folders = store.into_iter().chain([host.app_data()?]);
                existing_first(folders.map(|folder| folder.join("Claude").join("claude_desktop_config.json")))
            }
            Self::Cursor => vec![host.home()?.join(".cursor").join("mcp.json")],
            Self::Opencode => {
                // The two variables add to the usual folder, which is always read.
                let mut files = opencode_files(&host.xdg_config()?.join("opencode"));
                files.extend(host.path("OPENCODE_CONFIG_DIR").iter().flat_map(|folder| opencode_files(folder)));
                existing_first(files.into_iter().chain(host.path("OPENCODE_CONFIG")))
            }
            Self::Kiro => vec![host.folder("KIRO_HOME", ".kiro")?.join("settings").join("mcp.json")],
            Self::Copilot => vec![host.folder("COPILOT_HOME", ".copilot")?.join("mcp-config.json")],
            Self::Codex => vec![host.folder("CODEX_HOME", ".codex")?.join("config.toml")],
            Self::Gemini => {
                vec![
                    host.path("GEMINI_CLI_HOME").map_or_else(|| host.home(), Ok)?.join(".gemini").join("settings.json"),
                ]
            }
            Self::Zed => {
                let folder = match host.platform {
                    Platform::Linux => {
                        host.path("FLATPAK_XDG_CONFIG_HOME").map_or_else(|| host.xdg_config(), Ok)?.join("zed")
                    }
                    Platform::MacOs => host.home()?.join(".config/zed"),
                    Platform::Windows => host.app_data()?.join("Zed"),
                };
                vec![folder.join("settings.json")]
            }
            Self::Devin => {
                let base = if host.platform == Platform::Windows { host.app_data()? } else { host.xdg_config()? };
                let folders = existing_first([base.join("devin"), host.home()?.join(".codeium").join("windsurf")]);
                folders.iter().map(|folder| folder.join("mcp_config.json")).collect()
            }
        })
    }

    fn workspace_files(self, folder: &Path) -> Result<Vec<PathBuf>> {
        let file = |path: &str| path.split('/').fold(folder.to_owned(), |path, part| path.join(part));
        Ok(match self {
            Self::ClaudeCode => vec![file(".mcp.json")],
            Self::Copilot => existing_first([file(".mcp.json"), file(".github/mcp.json")]),
            Self::Cursor => vec![file(".cursor/mcp.json")],
            Self::Opencode => existing_first([opencode_files(folder), opencode_files(&file(".opencode"))].concat()),
            Self::Kiro => vec![file(".kiro/settings/mcp.json")],
            Self::Codex => vec![file(".codex/config.toml")],
            Self::Gemini => vec![file(".gemini/settings.json")],
            Self::Zed => vec![file(".zed/settings.json")],
            Self::Devin => vec![file(".devin/mcp_config.json")],
            Self::ClaudeDesktop => {
                return Err(Error::new(Code::InvalidArgument, "Claude Desktop has no workspace settings")
                    .help("leave out --workspace"));
            }
        })
    }

    /// Whether the tool's program is on the `PATH`, or it has left its settings folder.
    pub(super) fn is_found(self, host: &Host) -> bool {
        let program = if self == Self::ClaudeCode { "claude".to_owned() } else { self.to_string() };
        let is_shared = |folder: &Path| host.home().is_ok_and(|home| home.starts_with(folder));
        let own_folder = |file: &Path| {
            file.ancestors()
                .nth(if self == Self::Kiro { 2 } else { 1 })
                .is_some_and(|folder| folder.exists() && !is_shared(folder))
        };
        !host.programs(&program).is_empty()
            || self.user_files(host).unwrap_or_default().iter().any(|file| file.exists() || own_folder(file))
    }

    /// What the tool itself accepts. Where that is unknown, it is plain JSON.
    pub(super) fn syntax(self, scope: &Scope) -> &'static dyn Syntax {
        match (self, scope) {
            (Self::Codex, _) => &Toml,
            (Self::Opencode | Self::Zed, _) | (Self::Copilot, Scope::User) => {
                &Json { byte_order_mark: true, comments: true, trailing_commas: true }
            }
            (Self::Copilot, _) => &Json { byte_order_mark: false, comments: false, trailing_commas: false },
            (Self::Gemini, _) => &Json { byte_order_mark: false, comments: true, trailing_commas: false },
            _ => &Json { byte_order_mark: true, comments: false, trailing_commas: false },
        }
    }

    /// The keys that lead to the entry in `document`.
    pub(super) fn keys(self, document: &Value) -> &'static [&'static str] {
        let is_server = |value: &Value| value.get("command").or(value.get("url")).is_some();
        let has = |keys| lookup(document, keys).is_some();
        match self {
            Self::Codex => &["mcp_servers", ENTRY_NAME],
            Self::Zed => &["context_servers", ENTRY_NAME],
            // OpenCode 2 has a table of its own, and reads OpenCode 1's too.
            Self::Opencode
                if !has(&["mcp", ENTRY_NAME]) && document["mcp"].get("servers").is_some_and(|s| !is_server(s)) =>
            {
                &["mcp", "servers", ENTRY_NAME]
            }
            Self::Opencode => &["mcp", ENTRY_NAME],
            // Copilot takes servers at the top of a `.mcp.json`, where adding `mcpServers` would hide them.
            Self::ClaudeCode | Self::Copilot
                if document.as_object().is_some_and(|top| !top.is_empty() && top.values().all(is_server))
                    && !has(&["mcpServers"]) =>
            {
                &[ENTRY_NAME]
            }
            _ => &["mcpServers", ENTRY_NAME],
        }
    }
}

fn opencode_files(folder: &Path) -> Vec<PathBuf> {
    vec![folder.join("opencode.json"), folder.join("opencode.jsonc")]
}

fn existing_first(paths: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut unique = Vec::new();
    for path in paths {
        if !unique.contains(&path) {
            unique.push(path);
        }
    }
    unique.sort_by_key(|path| !path.exists());
    unique
}

impl std::fmt::Display for Tool {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&text::name_of(self))
    }
}

impl FromStr for Tool {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let names = Self::ALL.map(|tool| tool.to_string());
        let folded = name.to_lowercase();
        let meant = match folded.as_str() {
            "windsurf" => "devin",
            "vscode" | "vs-code" => "copilot",
            other => other,
        };
        Self::ALL.into_iter().find(|tool| tool.to_string() == folded).ok_or_else(|| {
            let help = match text::nearest(meant, names.iter().map(String::as_str), 2) {
                nearest if nearest.is_empty() => format!("use one of {}", names.join(", ")),
                nearest => format!("did you mean {}?", nearest.join(" or ")),
            };
            Error::new(Code::InvalidArgument, format!("there is no tool `{}`", text::excerpt(name, 40))).help(help)
        })
    }
}
