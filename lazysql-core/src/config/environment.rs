//! The `LAZY_SQL_*` variables.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Limits;
use crate::driver::Secret;
use crate::error::{Code, Error, Result};

const PREFIX: &str = "LAZY_SQL_";
const NAMES: &[&str] = &[
    "DATA_DIR",
    "URL",
    "ALLOWED_CONNECTIONS",
    "FORCE_READ_ONLY",
    "REVIEW_TIMEOUT_MS",
    "QUERY_TIMEOUT_MS",
    "MAX_RESPONSE_CHARS",
    "INSTANCE_LABEL",
    "NO_OPEN",
    "DESKTOP",
    "PORT",
    "DISCOVER",
];

/// What the environment says. It can narrow access, never widen it.
#[derive(Debug, Clone, Default)]
pub struct Environment {
    /// `DATA_DIR`: where the config, logs and reviews are.
    pub data_dir: Option<PathBuf>,
    /// `URL`: the only connection, named `default`.
    pub url: Option<Secret>,
    /// `ALLOWED_CONNECTIONS`: the usable names, or `None` for all.
    pub allowed_connections: Option<Vec<String>>,
    /// `FORCE_READ_ONLY`: refuse every write.
    pub force_read_only: bool,
    /// `REVIEW_TIMEOUT_MS`: how long a review stays open.
    pub review_timeout: Option<Duration>,
    /// `QUERY_TIMEOUT_MS` and `MAX_RESPONSE_CHARS`.
    pub limits: Limits,
    /// `INSTANCE_LABEL`: tells this process from others, in reviews and the log.
    pub instance_label: Option<String>,
    /// `NO_OPEN`: open no window for a review.
    pub no_open: bool,
    /// `DESKTOP`: the app that shows the pages, in place of a browser.
    pub desktop: DesktopApp,
    /// `PORT`: where the pages are served, if it is free.
    pub port: Option<u16>,
    /// `DISCOVER`: where to look for this machine's servers.
    pub probes: crate::driver::Probes,
    /// Whether those servers' databases may be named as connections, read-only. No variable sets it.
    pub discovers: bool,
    /// A folder whose database files may be named as connections, read-only. No variable sets it.
    pub file_root: Option<super::FileRoot>,
    /// What a human types to start lazysql, where that isn't `lazysql`. No variable sets it.
    pub command: Option<String>,
}

/// Which desktop app to use.
#[derive(Debug, Clone, Default)]
pub enum DesktopApp {
    /// The installed one, if there is one.
    #[default]
    Installed,
    /// None.
    Off,
    /// This program.
    At(PathBuf),
}

impl Environment {
    /// Reads this process's variables.
    pub fn from_process() -> Result<Self> {
        Self::parse(std::env::vars_os())
    }

    /// Reads variables. A value that isn't understood is an error, and so is a name that nearly matches.
    pub fn parse(variables: impl IntoIterator<Item = (OsString, OsString)>) -> Result<Self> {
        let mut environment = Self::default();
        for (variable, value) in variables {
            let variable = variable.to_string_lossy();
            if let Some(name) = variable.strip_prefix(PREFIX).filter(|name| NAMES.contains(name)) {
                environment.set(name, value).map_err(|expected| {
                    Error::new(Code::InvalidConfig, format!("{variable} has a value that isn't understood"))
                        .help(format!("set it to {expected}, or unset it"))
                })?;
            } else if let Some(meant) = misspelt(&variable) {
                return Err(Error::new(Code::InvalidConfig, format!("{variable} is not a setting"))
                    .help(format!("did you mean {PREFIX}{meant}?")));
            }
        }
        Ok(environment)
    }

    /// The folder of the config, logs and reviews.
    pub fn data_dir(&self) -> Result<PathBuf> {
        let home = || std::env::home_dir().map(|home| home.join(".lazy-sql"));
        self.data_dir.clone().or_else(home).and_then(|dir| std::path::absolute(dir).ok()).ok_or_else(|| {
            Error::new(Code::InvalidConfig, "this user has no home folder").help("set LAZY_SQL_DATA_DIR")
        })
    }

    /// On failure, says what was expected.
    fn set(&mut self, name: &str, raw: OsString) -> Result<(), String> {
        let value = raw.to_string_lossy();
        let value = value.trim();
        match name {
            "DATA_DIR" if value.is_empty() => return Err("a folder".into()),
            "DATA_DIR" => self.data_dir = Some(PathBuf::from(&raw)),
            "URL" if value.is_empty() => return Err("a database URL".into()),
            "URL" => self.url = Some(Secret::new(value)),
            "ALLOWED_CONNECTIONS" if value == "*" => self.allowed_connections = None,
            "ALLOWED_CONNECTIONS" => {
                self.allowed_connections = Some(value.split(',').map(|n| n.trim().into()).collect())
            }
            "FORCE_READ_ONLY" => self.force_read_only = flag(value)?,
            "PORT" => self.port = Some(number(value, (0, u16::MAX.into()))? as u16),
            "DISCOVER" => {
                self.probes = crate::driver::Probes::parse(value).ok_or("on, off, or ports such as mssql=1444")?
            }
            "NO_OPEN" => self.no_open = flag(value)?,
            "DESKTOP" if Path::new(&raw).is_absolute() => self.desktop = DesktopApp::At(raw.into()),
            "DESKTOP" => {
                let is_on = flag(value).map_err(|_| "on, off, or the app's absolute path")?;
                self.desktop = if is_on { DesktopApp::Installed } else { DesktopApp::Off };
            }
            "REVIEW_TIMEOUT_MS" => {
                self.review_timeout = Some(Duration::from_millis(number(value, Limits::MILLISECONDS)?))
            }
            "QUERY_TIMEOUT_MS" => self.limits.query_timeout_ms = Some(number(value, Limits::MILLISECONDS)?),
            "MAX_RESPONSE_CHARS" => self.limits.max_response_chars = Some(number(value, Limits::RESPONSE_CHARS)?),
            _ => self.instance_label = Some(value.to_owned()).filter(|label| !label.is_empty()),
        }
        Ok(())
    }
}

/// A misspelt safety setting would silently be off. Other names with our prefix are the user's own.
fn misspelt(variable: &str) -> Option<&'static str> {
    let squeezed = variable.to_ascii_uppercase().replace(['_', '-'], "");
    let name = squeezed.strip_prefix("LAZYSQL")?;
    if name == "READONLY" {
        return Some("FORCE_READ_ONLY");
    }
    NAMES.iter().copied().find(|known| strsim::normalized_damerau_levenshtein(name, &known.replace('_', "")) >= 0.8)
}

fn flag(value: &str) -> Result<bool, String> {
    match value.to_ascii_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Ok(true),
        "0" | "false" | "no" | "off" => Ok(false),
        _ => Err("1 or 0".into()),
    }
}

fn number(value: &str, (least, most): (u64, u64)) -> Result<u64, String> {
    let number = value.parse().ok().filter(|number| (least..=most).contains(number));
    number.ok_or_else(|| format!("a whole number from {least} to {most}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(name: &str, value: &str) -> Result<Environment> {
        Environment::parse([(name.into(), value.into())])
    }

    #[test]
    fn a_value_that_is_not_understood_is_never_off() {
        assert!(parse("LAZY_SQL_FORCE_READ_ONLY", " TRUE ").unwrap().force_read_only);
        for value in ["", "ture", "2", "${RO}"] {
            assert_eq!(parse("LAZY_SQL_FORCE_READ_ONLY", value).unwrap_err().code, Code::InvalidConfig);
        }
        assert!(parse("LAZY_SQL_QUERY_TIMEOUT_MS", "5s").unwrap_err().to_string().contains("whole number"));
    }

    #[test]
    fn a_misspelt_name_is_an_error_and_a_foreign_one_is_not() {
        for name in ["LAZY_SQL_FORCE_READONLY", "LAZYSQL_FORCE_READ_ONLY", "LAZY_SQL_READ_ONLY"] {
            assert!(parse(name, "1").unwrap_err().to_string().contains("mean LAZY_SQL_FORCE_READ_ONLY"));
        }
        assert!(parse("LAZY_SQL_PROD_PASSWORD", "x").is_ok());
    }
}
