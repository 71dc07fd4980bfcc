//! Changes `config.toml`.

use lazysql_core::config_edit::{TextFile, TomlText};
use lazysql_core::{Code, Error, Result};

use crate::Connections;

impl Connections {
    /// Lets a connection be used, or stops that.
    pub fn set_enabled(&self, name: &str, enabled: bool) -> Result<()> {
        TextFile::update(self.path(), |file| {
            let mut toml = TomlText::parse(file.path(), file.text().unwrap_or_default())?;
            if toml.document.get("db").and_then(|db| db.get(name)).is_none_or(|entry| !entry.is_table_like()) {
                return Err(
                    Error::new(Code::UnknownConnection, "there is no such connection").help("see `lazysql list`")
                );
            }
            toml.document["db"][name]["enabled"] = toml_edit::value(enabled);
            Ok(Some(toml.text()))
        })
        .map(drop)
    }
}
