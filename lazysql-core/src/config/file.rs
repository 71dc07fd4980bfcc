//! Reads `config.toml`. No error repeats a value, since any of them may be a password.

use std::ops::Range;
use std::path::Path;

use toml_edit::{Document, Item, Key, TableLike};

use super::{Connection, Limits};
use crate::driver::Registry;
use crate::error::{Code, Error, Result};
use crate::text;

const VERSION: i64 = 1;
const KEYS: &[&str] = &[
    "url",
    "role",
    "search_path",
    "settings",
    "enabled",
    "read_only",
    "log_results",
    "terse_errors",
    "max_rows",
    "max_cell_chars",
    "max_response_chars",
    "query_timeout_ms",
    "connect_timeout_ms",
];

/// Whether `name` can name a connection. Nothing that holds a password can.
pub(super) fn is_name(name: &str) -> bool {
    (1..=128).contains(&name.len()) && name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c))
}

pub(super) fn parse(path: &Path, text: &str, registry: &Registry) -> Result<Vec<Connection>> {
    let file = File { path, text, registry };
    let document = Document::parse(text).map_err(|cause| {
        file.error(cause.span(), cause.message()).help("fix the TOML on that line; put text in single quotes")
    })?;
    let mut connections = Vec::new();
    for (key, item) in entries(document.as_table()) {
        match key.get() {
            "version" if item.as_integer() == Some(VERSION) => {}
            "version" => {
                return Err(file
                    .error(key.span(), &format!("this lazysql reads `version = {VERSION}`"))
                    .help("upgrade lazysql, or correct the version"));
            }
            "db" => {
                for (name, item) in entries(file.table(key, item)?) {
                    connections.push(file.connection(name, item)?);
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

fn entries(table: &dyn TableLike) -> impl Iterator<Item = (&Key, &Item)> {
    table.iter().filter_map(|(name, _)| table.get_key_value(name))
}

struct File<'a> {
    path: &'a Path,
    text: &'a str,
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
        let url = self.get(table, "url", "text in quotes", Item::as_str)?.ok_or_else(|| {
            self.error(name.span(), &format!("`{}` has no `url`", name.get()))
                .help("add one, such as url = 'postgres://user:password@host/database'")
        })?;
        let mut connection = Connection::new(name.get(), url, self.registry).map_err(|cause| Error {
            help: cause.help,
            ..self.error(table.get("url").and_then(Item::span), &cause.message)
        })?;
        super::settings::read(table, &mut connection.target, self.registry)
            .map_err(|(span, cause)| Error { help: cause.help, ..self.error(span, &cause.message) })?;
        connection.enabled = flag("enabled")?.unwrap_or(true);
        connection.read_only = flag("read_only")?.unwrap_or(false);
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

    fn get<'t, T>(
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

    fn unknown(&self, key: &Key, known: &[&str]) -> Error {
        let cause = if is_name(key.get()) { format!("unknown key `{}`", key.get()) } else { "unknown key".into() };
        self.error(key.span(), &cause).help(match text::nearest(key.get(), known.iter().copied(), 1).first() {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => format!("the keys here are {}", known.join(", ")),
        })
    }

    fn error(&self, span: Option<Range<usize>>, cause: &str) -> Error {
        let line = span.map(|span| format!(", line {}", text::line_and_column(self.text, span.start).0));
        Error::new(Code::InvalidConfig, format!("{}{}: {cause}", self.path.display(), line.unwrap_or_default()))
    }
}
