//! `lazysql connection add` and `edit`

use std::io::{IsTerminal, Read};

use lazysql_connections::{Changes, Password, Saved};
use lazysql_core::config::{Databases, Limits};
use lazysql_core::driver::Secret;
use lazysql_core::{Code, Error, Result};
use serde_json::json;

use super::{describe, report, test};
use crate::app::App;
use crate::output::Exit;
use crate::terminal::Terminal;

#[derive(clap::Args)]
pub(crate) struct Add {
    /// What agents and commands will call it
    name: String,
    /// A URL, a connection string or a SQLite file. Other users can see arguments, so leave the password out
    url: String,
    /// Only save it
    #[arg(long)]
    no_test: bool,
    #[command(flatten)]
    settings: Settings,
}

#[derive(clap::Args)]
pub(crate) struct Edit {
    /// The connection's name
    name: String,
    /// A new URL, connection string or SQLite file
    #[arg(long)]
    url: Option<String>,
    /// Use the same password for the new server or user
    #[arg(long, group = "password")]
    keep_password: bool,
    /// Remove keys of config.toml, so that their defaults hold
    #[arg(long, value_name = "KEYS", value_delimiter = ',')]
    unset: Vec<String>,
    #[command(flatten)]
    settings: Settings,
}

#[derive(clap::Args)]
struct Settings {
    /// Ask for the password, and store it
    #[arg(long, group = "password")]
    ask_password: bool,
    /// Read the password from standard input, and store it
    #[arg(long, group = "password")]
    password_stdin: bool,
    /// Take the password from this variable
    #[arg(long, group = "password", value_name = "VARIABLE")]
    password_env: Option<String>,
    /// Take the password from this shell command's output, for each new session
    #[arg(long, group = "password", value_name = "COMMAND")]
    password_command: Option<String>,
    /// Keep no password
    #[arg(long, group = "password")]
    no_password: bool,
    /// Refuse every write; `=false` allows reviewed ones
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    read_only: Option<bool>,
    /// A label that every review shows; `prod` loudly
    #[arg(long, alias = "env", value_name = "LABEL")]
    environment: Option<String>,
    /// Go through this SSH server
    #[arg(long, value_name = "[USER@]HOST[:PORT]")]
    ssh: Option<String>,
    /// Offer only these databases, as NAME/DATABASE; `*` offers all
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    databases: Vec<String>,
    /// A further name for one database; may be repeated
    #[arg(long = "alias", value_name = "ALIAS=DATABASE")]
    aliases: Vec<String>,
    /// The role that sessions take
    #[arg(long)]
    role: Option<String>,
    /// The schemas in which sessions look for names
    #[arg(long, value_name = "SCHEMAS")]
    search_path: Option<String>,
    /// Whether rows go into the log
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    log_results: Option<bool>,
    /// Keep the server's own error texts from callers
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    terse_errors: Option<bool>,
    /// The most rows of one result
    #[arg(long, value_name = "N")]
    max_rows: Option<u64>,
    /// The most characters of one cell
    #[arg(long, value_name = "N")]
    max_cell_chars: Option<u64>,
    /// The most characters of one answer
    #[arg(long, value_name = "N")]
    max_response_chars: Option<u64>,
    /// The longest that a read may run
    #[arg(long, value_name = "MS")]
    query_timeout_ms: Option<u64>,
    /// The longest that connecting may take
    #[arg(long, value_name = "MS")]
    connect_timeout_ms: Option<u64>,
    /// The longest that a write waits for a lock
    #[arg(long, value_name = "MS")]
    lock_timeout_ms: Option<u64>,
    /// The longest that a review's preview may take
    #[arg(long, value_name = "MS")]
    preview_timeout_ms: Option<u64>,
}

pub(super) async fn add(app: &App, Add { name, url, no_test, settings }: Add) -> Result<Exit> {
    let (connections, url) = (app.connections()?, Secret::new(url));
    let mut changes = settings.changes(&name)?;
    if changes.password.is_none() && connections.lacks_password(&url) {
        let typed = Terminal::open(false).and_then(|terminal| terminal.secret("Password (empty for none): "));
        changes.password = typed.map(Password::Store);
    }
    let saved = connections.add(&name, &Changes { url: Some(url), ..changes })?;
    if no_test {
        return Ok(report(app, "Added", &saved));
    }
    let (tested, words, error) = match connections.saved(&name) {
        Ok(connection) => {
            let tested = connections.test(&connection).await;
            (json!(tested), test::describe(&tested), tested.error)
        }
        Err(error) => (json!(null), super::lines(&[format!("It can't be tested: {error}")]), Some(error)),
    };
    let answer = json!({"name": name, "target": saved.target, "notes": saved.notes, "saved": true, "error": error, "test": tested});
    let next = error.as_ref().map(|_| format!("It is saved. To correct it: lazysql connection edit {name} --help\n"));
    let heading = describe("Added", &Saved { target: None, ..saved });
    Ok(test::conclude(app, &answer, error.is_none(), || format!("{heading}{words}{}", next.as_deref().unwrap_or(""))))
}

pub(super) fn edit(app: &App, Edit { name, url, keep_password, unset, settings }: Edit) -> Result<Exit> {
    let mut changes = Changes { url: url.map(Secret::new), unset, ..settings.changes(&name)? };
    if changes.password.is_none() && !changes.sets_keys() {
        return Err(usage("there is nothing to change", "see `lazysql connection edit --help`"));
    }
    changes.password = changes.password.or(keep_password.then_some(Password::Keep));
    Ok(report(app, "Changed", &app.connections()?.edit(&name, &changes)?))
}

impl Settings {
    fn changes(self, name: &str) -> Result<Changes> {
        let alias = |pair: &String| {
            let parts = pair.split_once('=').map(|(alias, database)| (alias.to_owned(), database.to_owned()));
            parts.ok_or_else(|| usage("an --alias has no `=`", "write --alias ALIAS=DATABASE"))
        };
        let aliases: Vec<_> = self.aliases.iter().map(alias).collect::<Result<_>>()?;
        Ok(Changes {
            password: self.password(name)?,
            ssh: self.ssh,
            databases: Databases::of(&self.databases),
            aliases: Some(aliases).filter(|aliases| !aliases.is_empty()),
            environment: self.environment,
            role: self.role,
            search_path: self.search_path,
            read_only: self.read_only,
            log_results: self.log_results,
            terse_errors: self.terse_errors,
            limits: Limits {
                max_rows: self.max_rows,
                max_cell_chars: self.max_cell_chars,
                max_response_chars: self.max_response_chars,
                query_timeout_ms: self.query_timeout_ms,
                connect_timeout_ms: self.connect_timeout_ms,
                lock_timeout_ms: self.lock_timeout_ms,
                preview_timeout_ms: self.preview_timeout_ms,
            },
            ..Changes::default()
        })
    }

    fn password(&self, name: &str) -> Result<Option<Password>> {
        let given = if self.ask_password || self.password_stdin && std::io::stdin().is_terminal() {
            let terminal =
                Terminal::open(false).ok_or_else(|| usage("there is no terminal", "use --password-stdin"))?;
            let name = Some(name).filter(|name| lazysql_core::config::is_name(name)).unwrap_or("it");
            terminal.secret(&format!("Password for {name}: "))
        } else if self.password_stdin {
            let text = std::io::read_to_string(std::io::stdin().take(64 << 10));
            let text = text.map_err(|cause| usage(&format!("can't read the password: {cause}"), "send it as UTF-8"))?;
            text.trim_start_matches('\u{feff}').lines().next().filter(|line| !line.is_empty()).map(Secret::new)
        } else {
            let elsewhere = self.password_env.clone().map(Password::Variable);
            let elsewhere = elsewhere.or(self.password_command.clone().map(Password::Command));
            return Ok(elsewhere.or(self.no_password.then_some(Password::None)));
        };
        let given =
            given.ok_or_else(|| usage("the password is empty", "nothing changed; for none, use --no-password"))?;
        Ok(Some(Password::Store(given)))
    }
}

fn usage(cause: &str, help: &str) -> Error {
    Error::new(Code::InvalidArgument, cause).help(help)
}
