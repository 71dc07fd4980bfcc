//! The `[retention]` table of `config.toml`.

use std::path::Path;

use serde::{Deserialize, Serialize};
use toml_edit::{Item, Key};

use super::file::{File, entries, parse_retention};
use super::{ConfigFile, Environment};
use crate::driver::Registry;
use crate::error::Result;

/// For how many days the log and the reviews are kept. `None` is for ever.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Retention {
    /// `reads_days`: the log's entries for reads, and for other calls that opened no review and weren't blocked.
    pub reads_days: Option<u16>,
    /// `writes_days`: the reviews, and the rest of the log. No read's entry outlasts them.
    pub writes_days: Option<u16>,
}

impl Default for Retention {
    fn default() -> Self {
        Self { reads_days: Some(30), writes_days: None }
    }
}

impl Retention {
    /// The least and the most of `reads_days`.
    pub const READS_DAYS: (u16, u16) = (1, 36_500);
    /// The least and the most of `writes_days`. A review must last for as long as it can be undone.
    pub const WRITES_DAYS: (u16, u16) = (crate::undo::KEPT_DAYS, 36_500);

    /// What the `config.toml` of a data folder says.
    pub fn of(data_dir: &Path) -> Result<Self> {
        let environment = Environment { data_dir: Some(data_dir.to_owned()), ..Environment::default() };
        let file = ConfigFile::new(environment, Registry::default())?;
        parse_retention(file.path(), &file.text()?)
    }
}

impl File<'_> {
    pub(super) fn retention(&self, key: &Key, item: &Item) -> Result<Retention> {
        const KEYS: &[&str] = &["reads_days", "writes_days"];
        let table = item.as_table_like().ok_or_else(|| {
            self.error(key.span(), "`retention` must be a table").help("write [retention], then reads_days = 30")
        })?;
        if let Some((key, _)) = entries(table).find(|(key, _)| !KEYS.contains(&key.get())) {
            return Err(self.unknown(key, KEYS));
        }
        let days = |key, (least, most): (u16, u16)| {
            self.get(table, key, &format!("a whole number from {least} to {most}, or 'forever'"), |item| {
                match item.as_str() {
                    Some(word) => word.eq_ignore_ascii_case("forever").then_some(None),
                    None => u16::try_from(item.as_integer()?).ok().filter(|it| (least..=most).contains(it)).map(Some),
                }
            })
        };
        let default = Retention::default();
        Ok(Retention {
            reads_days: days("reads_days", Retention::READS_DAYS)?.unwrap_or(default.reads_days),
            writes_days: days("writes_days", Retention::WRITES_DAYS)?.unwrap_or(default.writes_days),
        })
    }
}
