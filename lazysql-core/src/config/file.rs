//! Reads `config.toml` and a project's catalog. No error repeats a value, since any of them may be a password.

mod target;

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use toml_edit::{Document, Item, Key, TableLike};

use super::{Connection, Limits, Retention};
use crate::driver::Registry;
use crate::error::{Code, Error, Result};
use crate::text;

const VERSION: i64 = 1;
/// A catalog may be a stranger's, and each of its entries is compared with each of the user's.
const MOST_IN_CATALOG: usize = 1_000;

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
    "lock_timeout_ms",
    "preview_timeout_ms",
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
    read(&File { path, text, kind, registry }, true).map(|(connections, _)| connections)
}

/// Reads all but the connections, which takes no driver.
pub(super) fn parse_retention(path: &Path, text: &str) -> Result<Retention> {
    let file = File { path, text, kind: FileKind::Private, registry: &Registry::default() };
    read(&file, false).map(|(_, retention)| retention)
}

fn read(file: &File<'_>, wants_connections: bool) -> Result<(Vec<Connection>, Retention)> {
    let &File { text, kind, .. } = file;
    let document = Document::parse(text).map_err(|cause| {
        file.error(cause.span(), cause.message()).help("fix the TOML on that line; put text in single quotes")
    })?;
    let (mut connections, mut names, mut retention) = (Vec::new(), HashSet::new(), Retention::default());
    for (key, item) in entries(document.as_table()) {
        match key.get() {
            "version" if item.as_integer() == Some(VERSION) => {}
            "version" => {
                return Err(file
                    .error(key.span(), &format!("this lazysql reads `version = {VERSION}`"))
                    .help("upgrade lazysql, or correct the version"));
            }
            "lint" if kind == FileKind::Catalog => {}
            "retention" if kind == FileKind::Private => retention = file.retention(key, item)?,
            "db" if !wants_connections => {}
            "db" => {
                for (name, item) in entries(file.table(key, item)?) {
                    if kind == FileKind::Catalog && connections.len() == MOST_IN_CATALOG {
                        let cause = format!("a catalog has at most {MOST_IN_CATALOG} connections");
                        return Err(file.error(name.span(), &cause).help("use `databases` for those of one server"));
                    }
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
            _ if kind == FileKind::Catalog => return Err(file.unknown(key, &["db", "lint", "version"])),
            _ => return Err(file.unknown(key, &["db", "retention", "version"])),
        }
    }
    Ok((connections, retention))
}

pub(super) fn entries(table: &dyn TableLike) -> impl Iterator<Item = (&Key, &Item)> {
    table.iter().filter_map(|(name, _)| table.get_key_value(name))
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
            lock_timeout_ms: number("lock_timeout_ms", Limits::MILLISECONDS)?,
            preview_timeout_ms: number("preview_timeout_ms", Limits::MILLISECONDS)?,
        };
        Ok(connection)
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
