//! The `[lint]` table of `.lazy-sql.toml`. It can start no program and reach no server, so it needs no trust.

use std::ops::Range;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};
use lazysql_core::lint::Settings;
use lazysql_core::{Code, Error, Result, text};
use toml_edit::{Document, Item, TableLike};

const FILE: &str = ".lazy-sql.toml";
const KEYS: &[&str] = &["dialect", "server_version", "transaction", "exclude", "rules"];

#[derive(Default)]
pub(super) struct Project {
    pub dialect: Option<String>,
    pub settings: Settings,
    folder: PathBuf,
    excluded: Vec<Pattern>,
}

impl Project {
    /// Reads the nearest file, from the working folder upward.
    pub fn find() -> Result<Self> {
        let here = dunce::canonicalize(".").unwrap_or_default();
        let Some(folder) = here.ancestors().find(|folder| folder.join(FILE).is_file()) else {
            return Ok(Self::default());
        };
        let path = folder.join(FILE);
        let source = crate::input::read_file(&path)?;
        let mut project = Self { folder: folder.into(), ..Self::default() };
        project.read(&source).map_err(|(span, cause)| {
            let line = span.map(|span| format!(", line {}", text::line_and_column(&source, span.start).0));
            let message = format!("{}{}: {}", path.display(), line.unwrap_or_default(), cause.message);
            Error { code: Code::InvalidConfig, message, ..cause }
        })?;
        Ok(project)
    }

    pub fn excludes(&self, path: &Path) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        self.excluded.iter().any(|pattern| {
            let absolute = dunce::canonicalize(path).unwrap_or_default();
            let within = absolute.strip_prefix(&self.folder);
            within.is_ok_and(|path| path.ancestors().any(|part| pattern.matches_path_with(part, options)))
        })
    }

    fn read(&mut self, source: &str) -> Result<(), Fault> {
        let document = Document::parse(source)
            .map_err(|cause| (cause.span(), error(cause.message()).help("fix the TOML on that line")))?;
        for (name, item) in document.iter().filter(|(name, _)| *name != "lint") {
            if KEYS.contains(&name) || !text::nearest(name, ["lint"], 1).is_empty() {
                let span = document.key(name).and_then(|key| key.span()).or(item.span());
                return Err((span, unknown(name, &[]).help("the linter's settings stand under [lint]")));
            }
        }
        let Some(lint) = document.get("lint") else { return Ok(()) };
        let lint = table(lint)?;
        for (name, item) in lint.iter() {
            let wrong =
                |expected| (item.span(), error(&format!("`{name}` has a wrong value")).help(format!("use {expected}")));
            match name {
                "dialect" => self.dialect = Some(item.as_str().ok_or_else(|| wrong("text in quotes"))?.into()),
                "transaction" => {
                    self.settings.transaction = Some(item.as_bool().ok_or_else(|| wrong("true or false"))?)
                }
                "server_version" => {
                    // As it is written, because the number 10.10 is not version 10.1.
                    let version = item.as_str().or_else(|| source.get(item.span()?)).unwrap_or_default();
                    self.settings.set_server_version(version).map_err(|cause| (item.span(), cause))?;
                }
                "exclude" => {
                    let wrong = || wrong("a list of paths, such as ['db/old/*.sql']");
                    for value in item.as_array().ok_or_else(wrong)? {
                        let pattern = value.as_str().ok_or_else(wrong)?.trim_start_matches("./").trim_end_matches('/');
                        self.excluded.push(Pattern::new(pattern).map_err(|cause| (value.span(), error(cause.msg)))?);
                    }
                }
                "rules" => {
                    for (rule, severity) in table(item)?.iter() {
                        let written = severity.as_str().or_else(|| source.get(severity.span()?)).unwrap_or_default();
                        let set = written.parse().and_then(|severity| self.settings.set_severity(rule, severity));
                        set.map_err(|cause| (severity.span(), cause))?;
                    }
                }
                _ => return Err((lint.key(name).and_then(|key| key.span()), unknown(name, KEYS))),
            }
        }
        Ok(())
    }
}

/// What is wrong, and where in the file.
type Fault = (Option<Range<usize>>, Error);

fn error(cause: &str) -> Error {
    Error::new(Code::InvalidConfig, cause)
}

fn table(item: &Item) -> Result<&dyn TableLike, Fault> {
    item.as_table_like()
        .ok_or_else(|| (item.span(), error("this must be a table").help("write [lint] or [lint.rules]")))
}

fn unknown(key: &str, known: &[&str]) -> Error {
    let help = match text::nearest(key, known.iter().copied(), 1).first() {
        _ if lazysql_core::rules::find(key).is_ok() => "move it under [lint.rules]".into(),
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("the keys here are {}", known.join(", ")),
    };
    error(&format!("unknown key `{}`", text::excerpt(key, 64))).help(help)
}
