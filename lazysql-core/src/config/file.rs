//! Reads `config.toml` and a project's catalog. No error repeats a value, since any of them may be a password.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use toml_edit::{Document, Item, Key, TableLike};

use super::databases::is_database;
use super::{Connection, Databases, Limits, PasswordSource, Template};
use crate::driver::{Address, Registry, Secret, Target};
use crate::error::{Code, Error, Result};
use crate::text;

const VERSION: i64 = 1;

/// The keys of a `[db.NAME]` table.
pub const KEYS: &[&str] = &[
    "url",
    "password",
    "password_for",
    "password_keyring",
    "password_command",
    "ssh",
    "databases",
    "aliases",
    "environment",
    "role",
    "search_path",
    "settings",
    "enabled",
    "read_only",
    "hardened",
    "policy",
    "log_results",
    "terse_errors",
    "max_rows",
    "max_cell_chars",
    "max_response_chars",
    "query_timeout_ms",
    "connect_timeout_ms",
];

/// Whose file it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    /// The user's private `config.toml`.
    Private,
    /// A project's catalog. It holds no password, and an entry without a URL tightens the user's own of that name.
    Catalog,
}

/// Whether `name` can name a connection. Nothing that holds a password can.
pub fn is_name(name: &str) -> bool {
    (1..=128).contains(&name.len()) && name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c))
}

/// Reads the text of the file at `path`. What only this process lacks, such as a variable, is one entry's problem.
pub fn parse(path: &Path, text: &str, kind: FileKind, registry: &Registry) -> Result<Vec<Connection>> {
    let file = File { path, text, kind, registry };
    let document = Document::parse(text).map_err(|cause| {
        file.error(cause.span(), cause.message()).help("fix the TOML on that line; put text in single quotes")
    })?;
    let (mut connections, mut names) = (Vec::new(), HashSet::new());
    for (key, item) in entries(document.as_table()) {
        match key.get() {
            "version" if item.as_integer() == Some(VERSION) => {}
            "version" => {
                return Err(file
                    .error(key.span(), &format!("this lazysql reads `version = {VERSION}`"))
                    .help("upgrade lazysql, or correct the version"));
            }
            "lint" if kind == FileKind::Catalog => {}
            "db" => {
                for (name, item) in entries(file.table(key, item)?) {
                    let connection = file.connection(name, item)?;
                    if let Some(twice) = connection.own_names().find(|name| !names.insert((*name).to_owned())) {
                        let cause = format!("`{twice}` names two connections");
                        return Err(file.error(name.span(), &cause).help("give the alias another name"));
                    }
                    connections.push(connection);
                }
            }
            known if KEYS.contains(&known) => {
                return Err(file
                    .error(key.span(), &format!("`{known}` stands outside any connection"))
                    .help("move it under a [db.NAME] table"));
            }
            _ => return Err(file.unknown(key, &["db", "version"])),
        }
    }
    Ok(connections)
}

pub(super) fn entries(table: &dyn TableLike) -> impl Iterator<Item = (&Key, &Item)> {
    table.iter().filter_map(|(name, _)| table.get_key_value(name))
}

fn strings(item: &Item) -> Option<Vec<String>> {
    let strings: Option<Vec<_>> = item.as_array()?.iter().map(|value| value.as_str().map(str::to_owned)).collect();
    strings.filter(|strings| !strings.is_empty())
}

pub(super) struct File<'a> {
    path: &'a Path,
    text: &'a str,
    pub(super) kind: FileKind,
    registry: &'a Registry,
}

impl File<'_> {
    fn connection(&self, name: &Key, item: &Item) -> Result<Connection> {
        if !is_name(name.get()) {
            return Err(self
                .error(name.span(), "this can't be a connection's name")
                .help("use letters, digits, `_`, `-` and `.`"));
        }
        let table = self.table(name, item)?;
        if let Some((key, _)) = entries(table).find(|(key, _)| !KEYS.contains(&key.get())) {
            return Err(self.unknown(key, KEYS));
        }
        let flag = |key| self.get(table, key, "true or false", Item::as_bool);
        let number = |key, (least, most): (u64, u64)| {
            self.get(table, key, &format!("a whole number from {least} to {most}"), |item| {
                u64::try_from(item.as_integer()?).ok().filter(|number| (least..=most).contains(number))
            })
        };
        let mut connection = self.located(name, table)?;
        if connection.problem.is_none() {
            super::settings::read(table, &mut connection.target, self.registry)
                .map_err(|(span, cause)| Error { help: cause.help, ..self.error(span, &cause.message) })?;
        }
        self.password(table, &mut connection)?;
        self.databases(table, &mut connection)?;
        let label = |item: &Item| item.as_str().filter(|it| is_name(it) && it.len() <= 32).map(str::to_owned);
        connection.environment = self.get(table, "environment", "one word in quotes, such as 'prod'", label)?;
        connection.enabled = flag("enabled")?.unwrap_or(true);
        connection.read_only = flag("read_only")?.unwrap_or(false);
        connection.hardened = flag("hardened")?.unwrap_or(false);
        connection.rules = self.rules(table)?;
        connection.log_results = flag("log_results")?.unwrap_or(true);
        connection.terse_errors = flag("terse_errors")?.unwrap_or(false);
        connection.limits = Limits {
            max_rows: number("max_rows", Limits::ROWS)?,
            max_cell_chars: number("max_cell_chars", Limits::CELL_CHARS)?,
            max_response_chars: number("max_response_chars", Limits::RESPONSE_CHARS)?,
            query_timeout_ms: number("query_timeout_ms", Limits::MILLISECONDS)?,
            connect_timeout_ms: number("connect_timeout_ms", Limits::MILLISECONDS)?,
        };
        Ok(connection)
    }

    /// The entry with its `url` and `ssh`.
    fn located(&self, name: &Key, table: &dyn TableLike) -> Result<Connection> {
        let mut connection = Connection::to(name.get().to_owned(), Target::new("", Address::File("".into())));
        connection.is_configured = true;
        connection.catalog = (self.kind == FileKind::Catalog).then(|| self.path.to_owned());
        let Some(url) = self.text(table, "url")? else {
            let error = self.error(name.span(), &format!("`{}` has no `url`", name.get()));
            let error = error.help("add one, such as url = 'postgres://user@host/database'");
            return match self.kind {
                FileKind::Private => Err(error),
                FileKind::Catalog => Ok(Connection { problem: Some(error), ..connection }),
            };
        };
        let (at_url, at_ssh) = (|cause| self.at(table, "url", cause), |cause| self.at(table, "ssh", cause));
        let expanded = Template::new(url).and_then(|url| url.target(self.registry, self.folder())).map_err(at_url)?;
        if expanded.holds_password {
            self.may_hold_password(table, "url")?;
        }
        (connection.url, connection.folder) = (Secret::new(url), self.folder().to_owned());
        connection.password = expanded.missing_password.map(at_url).map(PasswordSource::Missing);
        match expanded.target {
            Ok(target) => connection.target = target,
            Err(cause) => connection.problem = Some(at_url(cause)),
        }
        match self.text(table, "ssh")?.map(Template::new).transpose().map_err(at_ssh)?.map(|ssh| ssh.text()) {
            Some(Ok(_))
                if connection.problem.is_none() && !matches!(connection.target.address, Address::Tcp { .. }) =>
            {
                let cause =
                    Error::new(Code::InvalidConfig, "a tunnel leads to a host and port, not to a file or socket");
                return Err(at_ssh(
                    cause.help("put the host in the URL as the SSH server knows it, such as localhost"),
                ));
            }
            Some(Ok(ssh)) => connection.target.tunnel = Some(ssh.parse().map_err(at_ssh)?),
            Some(Err(unset)) => connection.problem = Some(at_ssh(unset)),
            None => {}
        }
        Ok(connection)
    }

    fn password(&self, table: &dyn TableLike, connection: &mut Connection) -> Result<()> {
        let command = |item: &Item| match item.as_str().filter(|line| !line.trim().is_empty()) {
            Some(line) => {
                Some(if cfg!(windows) { ["cmd", "/C", line] } else { ["sh", "-c", line] }.map(Into::into).into())
            }
            None => strings(item),
        };
        let command = self.get(table, "password_command", "a shell command in quotes, or a list of words", command)?;
        let in_keyring = self.get(table, "password_keyring", "true or false", Item::as_bool)? == Some(true);
        let password = self.text(table, "password")?;
        let given = [
            ("password", password.is_some()),
            ("password_keyring", in_keyring),
            ("password_command", command.is_some()),
        ];
        let is_in_url = connection.has_password() && !connection.url.expose().starts_with("${");
        if let Some((key, _)) = given.iter().filter(|(_, is_given)| *is_given).nth(usize::from(!is_in_url)) {
            let cause = Error::new(Code::InvalidConfig, format!("`{key}` is a second source of the password"));
            return Err(self.at(table, key, cause.help("keep one: in `url`, `password`, the keyring or a command")));
        }
        let source = if let Some(password) = password {
            let password = Template::new(password).map_err(|cause| self.at(table, "password", cause))?;
            if password.has_text() {
                self.may_hold_password(table, "password")?;
            }
            password.text().map_err(|unset| PasswordSource::Missing(self.at(table, "password", unset)))
        } else if let Some(words) = command {
            Err(PasswordSource::Command { words, folder: self.folder().to_owned() })
        } else if in_keyring {
            Err(PasswordSource::Keyring(PasswordSource::account(&connection.name, &connection.target)))
        } else {
            return Ok(());
        };
        (connection.target.password, connection.password) = (source.clone().ok().map(Secret::new), source.err());
        if self.text(table, "password_for")?.is_some_and(|login| login != connection.target.login()) {
            let cause = format!("the password was stored for another login than {}", connection.target.login());
            let help = format!("the user must run: lazysql connection edit {} --ask-password", connection.name);
            let moved = self.at(table, "password_for", Error::new(Code::InvalidConfig, cause).help(help));
            (connection.target.password, connection.password) = (None, Some(PasswordSource::Missing(moved)));
        }
        Ok(())
    }

    fn may_hold_password(&self, table: &dyn TableLike, key: &str) -> Result<()> {
        if self.kind == FileKind::Private {
            return Ok(());
        }
        let cause = Error::new(Code::InvalidConfig, format!("`{key}` holds a password, and a catalog is shared"));
        Err(self.at(table, key, cause.help("use ${VARIABLE}, `password_keyring = true` or `password_command` instead")))
    }

    fn databases(&self, table: &dyn TableLike, connection: &mut Connection) -> Result<()> {
        let databases = |item: &Item| match strings(item) {
            None => (item.as_str() == Some("*")).then_some(Databases::Any),
            Some(names) => names.iter().all(|it| is_database(it) && it != "*").then_some(Databases::Listed(names)),
        };
        let expected = "'*', or a list of names such as ['sales', 'stock']";
        connection.databases = self.get(table, "databases", expected, databases)?.unwrap_or_default();
        if let Databases::Listed(listed) = &connection.databases {
            connection.allowed_databases = Some(listed.clone());
        }
        let allowed =
            |name: &&str| connection.allowed_databases.as_ref().is_none_or(|it| it.iter().any(|it| it == name));
        let alias = |(alias, item): (&str, &Item)| {
            let database = item.as_str().filter(|name| is_name(alias) && is_database(name)).filter(allowed)?;
            Some((alias.to_owned(), database.to_owned()))
        };
        let expected = "names for allowed databases, such as { shop = 'shop_eu_2' }";
        let aliases = self.get(table, "aliases", expected, |item| item.as_table_like()?.iter().map(alias).collect())?;
        connection.aliases = aliases.unwrap_or_default();
        let is_file = connection.problem.is_none() && matches!(connection.target.address, Address::File(_));
        match ["databases", "aliases"].into_iter().find(|key| is_file && table.contains_key(key)) {
            Some(key) => {
                let cause = Error::new(Code::InvalidConfig, format!("a file is one database, and has no `{key}`"));
                Err(self.at(table, key, cause.help("remove it")))
            }
            None => Ok(()),
        }
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(self.path)
    }

    fn text<'t>(&self, table: &'t dyn TableLike, key: &str) -> Result<Option<&'t str>> {
        self.get(table, key, "text in quotes", Item::as_str)
    }

    /// Places `cause` at a key's value.
    fn at(&self, table: &dyn TableLike, key: &str, cause: Error) -> Error {
        Error { help: cause.help, ..self.error(table.get(key).and_then(Item::span), &cause.message) }
    }

    pub(super) fn get<'t, T>(
        &self,
        table: &'t dyn TableLike,
        key: &str,
        expected: &str,
        read: impl FnOnce(&'t Item) -> Option<T>,
    ) -> Result<Option<T>> {
        let Some(item) = table.get(key) else { return Ok(None) };
        let wrong = || self.error(item.span(), &format!("`{key}` has a wrong value")).help(format!("use {expected}"));
        read(item).map(Some).ok_or_else(wrong)
    }

    fn table<'t>(&self, key: &Key, item: &'t Item) -> Result<&'t dyn TableLike> {
        item.as_table_like().ok_or_else(|| {
            self.error(key.span(), &format!("`{}` must be a table", key.get()))
                .help("start each connection with a [db.NAME] line")
        })
    }

    pub(super) fn unknown(&self, key: &Key, known: &[&str]) -> Error {
        let cause = if is_name(key.get()) { format!("unknown key `{}`", key.get()) } else { "unknown key".into() };
        self.error(key.span(), &cause).help(match text::nearest(key.get(), known.iter().copied(), 1).first() {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => format!("the keys here are {}", known.join(", ")),
        })
    }

    pub(super) fn error(&self, span: Option<Range<usize>>, cause: &str) -> Error {
        let line = span.map(|span| format!(", line {}", text::line_and_column(self.text, span.start).0));
        Error::new(Code::InvalidConfig, format!("{}{}: {cause}", self.path.display(), line.unwrap_or_default()))
    }
}
