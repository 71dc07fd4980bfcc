//! Writes the file. Each connection has its `name` and the keys of its table in `config.toml`.

use lazysql_core::config::{PasswordSource, Template};
use lazysql_core::config_edit::TomlText;
use lazysql_core::{Code, Error, Result};
use serde_json::{Map, Value as Json, json};
use toml_edit::{TableLike, Value};

use crate::Connections;
use crate::edit::{layout, url};
use crate::secrets::keyring;

impl Connections {
    /// The connections of `config.toml`. A variable stays a variable, and a command a command.
    ///
    /// Without `with_passwords`, a stored password becomes `password_keyring`, which asks for one to be stored.
    pub fn export(&self, with_passwords: bool) -> Result<Json> {
        self.own()?;
        let text = self.0.file.text()?;
        let document = TomlText::parse(self.path(), &text)?.document;
        let exported = layout::entries(&document).map(|(name, table)| {
            self.exported(name, table, with_passwords)
                .map_err(|cause| Error { message: format!("`{name}` can't be exported: {}", cause.message), ..cause })
        });
        Ok(json!({
            "app": "lazysql",
            "kind": "config-export",
            "version": super::VERSION,
            "includesPasswords": with_passwords,
            "connections": exported.collect::<Result<Vec<_>>>()?,
        }))
    }

    fn exported(&self, name: &str, table: &dyn TableLike, with_passwords: bool) -> Result<Json> {
        let text = |key| table.get(key).and_then(|item| item.as_str());
        let mut entry: Map<_, _> = [("name".to_owned(), name.into())].into_iter().chain(keys(table)).collect();
        let (url, in_url) = url::split(text("url").unwrap_or_default(), self.folder(), self.registry())?;
        entry.insert("url".into(), url.into());
        let in_file = text("password").filter(|it| Template::new(it).is_ok_and(|password| password.has_text()));
        let connection = self.read_entry(name, table)?;
        let in_keyring = matches!(connection.password, Some(PasswordSource::Keyring(_)));
        if in_url.is_none() && in_file.is_none() && !in_keyring {
            return Ok(entry.into());
        }
        entry.retain(|key, _| !key.starts_with("password"));
        let password = match &connection.password {
            _ if !with_passwords => None,
            Some(PasswordSource::Keyring(account)) => keyring::get_now(account).map_err(|cause| {
                Error::new(Code::InvalidConfig, cause).help("unlock the keyring, or export without passwords")
            })?,
            _ => connection.target.password.or(in_url),
        };
        match password {
            Some(password) => entry.insert("password".into(), Template::escape(password.expose()).into()),
            None => entry.insert("password_keyring".into(), true.into()),
        };
        Ok(entry.into())
    }
}

pub(crate) fn keys(table: &dyn TableLike) -> Map<String, Json> {
    table.iter().filter_map(|(key, it)| Some((key.to_owned(), json(&it.clone().into_value().ok()?)))).collect()
}

fn json(value: &Value) -> Json {
    match value {
        Value::String(text) => text.value().as_str().into(),
        Value::Integer(number) => (*number.value()).into(),
        Value::Float(number) => (*number.value()).into(),
        Value::Boolean(flag) => (*flag.value()).into(),
        Value::Datetime(time) => time.value().to_string().into(),
        Value::Array(values) => values.iter().map(json).collect(),
        Value::InlineTable(table) => table.iter().map(|(key, value)| (key, json(value))).collect(),
    }
}
