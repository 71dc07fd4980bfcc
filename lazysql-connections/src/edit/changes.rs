//! What an edit sets.

use lazysql_core::config::{self, Databases, Limits};
use lazysql_core::driver::Secret;
use lazysql_core::{Code, Error, Result, text};
use toml_edit::{Array, InlineTable, TableLike, Value};

use super::layout;

/// What to set in a connection. `None` leaves a key as it is.
#[derive(Debug, Clone, Default)]
pub struct Changes {
    /// A URL, a connection string or a file. A password in it is taken out, and stored as [`Password::Store`].
    pub url: Option<Secret>,
    /// Whether `url` comes from a form that showed the old one. A variable that is still in it then says nothing of
    /// where its password may go, and a relative path starts where those of `config.toml` do.
    pub is_from_form: bool,
    /// Where the password comes from.
    pub password: Option<Password>,
    /// The SSH server to go through, as `[user@]host[:port]`.
    pub ssh: Option<String>,
    /// The databases to offer as `NAME/DATABASE`.
    pub databases: Option<Databases>,
    /// Further names, each with its database. They replace the old ones.
    pub aliases: Option<Vec<(String, String)>>,
    /// A label, such as `prod`.
    pub environment: Option<String>,
    /// The role that sessions take.
    pub role: Option<String>,
    /// The schemas in which sessions look for names.
    pub search_path: Option<String>,
    /// Whether it can be used.
    pub enabled: Option<bool>,
    /// Whether writes are refused.
    pub read_only: Option<bool>,
    /// Whether rows go into the log.
    pub log_results: Option<bool>,
    /// Whether the server's errors go only to the log.
    pub terse_errors: Option<bool>,
    /// The limits to set.
    pub limits: Limits,
    /// Keys of `config.toml` to remove, so that their defaults hold.
    pub unset: Vec<String>,
}

/// Where a connection's password comes from.
#[derive(Debug, Clone)]
pub enum Password {
    /// This one, kept in the system's keyring or, failing that, in the private config file.
    Store(Secret),
    /// The variable of this name.
    Variable(String),
    /// What this shell command prints.
    Command(String),
    /// Where it came from before, even if the login is now another.
    Keep,
    /// Nowhere. A driver may still find one in its engine's own files, such as `.pgpass`.
    None,
    /// Nowhere at all.
    Empty,
}

impl Changes {
    /// Whether it changes anything but the password.
    pub fn sets_keys(&self) -> bool {
        self.url.is_some() || !self.unset.is_empty() || !self.values().is_empty()
    }

    pub(super) fn write(&self, table: &mut dyn TableLike) -> Result<()> {
        for key in &self.unset {
            let key = key.replace('-', "_");
            let removable = || config::KEYS.iter().copied().filter(|key| *key != "url" && !key.starts_with("password"));
            if !removable().any(|known| known == key) {
                let cause = format!("`{}` is no key that can be unset", text::excerpt(&key, 40));
                let help = format!("use one of {}", removable().collect::<Vec<_>>().join(", "));
                return Err(Error::new(Code::InvalidArgument, cause).help(help));
            }
            layout::unset(table, &key);
        }
        if self.databases == Some(Databases::Own) {
            layout::unset(table, "databases");
        }
        self.values().into_iter().for_each(|(key, value)| layout::set(table, key, value));
        Ok(())
    }

    fn values(&self) -> Vec<(&'static str, Value)> {
        let text = |text: &Option<String>| text.as_deref().map(Value::from);
        let number = |number: Option<u64>| number.map(|number| i64::try_from(number).unwrap_or(i64::MAX).into());
        let databases = self.databases.as_ref().and_then(|databases| match databases {
            Databases::Own => None,
            Databases::Any => Some("*".into()),
            Databases::Listed(names) => Some(Array::from_iter(names).into()),
        });
        let values = [
            ("ssh", text(&self.ssh)),
            ("databases", databases),
            ("aliases", self.aliases.as_ref().map(|aliases| InlineTable::from_iter(aliases.iter().cloned()).into())),
            ("environment", text(&self.environment)),
            ("role", text(&self.role)),
            ("search_path", text(&self.search_path)),
            ("enabled", self.enabled.map(Value::from)),
            ("read_only", self.read_only.map(Value::from)),
            ("log_results", self.log_results.map(Value::from)),
            ("terse_errors", self.terse_errors.map(Value::from)),
            ("max_rows", number(self.limits.max_rows)),
            ("max_cell_chars", number(self.limits.max_cell_chars)),
            ("max_response_chars", number(self.limits.max_response_chars)),
            ("query_timeout_ms", number(self.limits.query_timeout_ms)),
            ("connect_timeout_ms", number(self.limits.connect_timeout_ms)),
            ("lock_timeout_ms", number(self.limits.lock_timeout_ms)),
            ("preview_timeout_ms", number(self.limits.preview_timeout_ms)),
        ];
        values.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
    }
}
