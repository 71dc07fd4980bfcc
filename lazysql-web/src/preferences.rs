//! `console.json` in the data folder: what only the pages care about.

use std::path::{Path, PathBuf};

use lazysql_core::config_edit::TextFile;
use lazysql_core::{Code, Error, Result, storage};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Preferences {
    version: u32,
    pub(crate) theme: Theme,
    /// The folders that the page of AI tools shows, registered or not.
    pub(crate) workspaces: Vec<PathBuf>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Theme {
    #[default]
    System,
    Light,
    Dark,
}

impl Preferences {
    pub(crate) fn file(data_dir: &Path) -> PathBuf {
        data_dir.join("console.json")
    }

    pub(crate) fn read(path: &Path) -> Result<Self> {
        Self::parse(&TextFile::read(path)?)
    }

    pub(crate) fn update(path: &Path, change: impl Fn(&mut Self)) -> Result<()> {
        let edit = |file: &TextFile| {
            let mut preferences = Self { version: VERSION, ..Self::parse(file)? };
            change(&mut preferences);
            serde_json::to_string_pretty(&preferences).map(Some).map_err(|cause| storage::failure("write", path, cause))
        };
        TextFile::update(path, edit).map(drop)
    }

    fn parse(file: &TextFile) -> Result<Self> {
        let refuse = |cause: String| {
            Error::new(Code::InvalidConfig, format!("can't read {}: {cause}", file.path().display()))
                .help("mend or delete it; it holds only the theme and the list of workspace folders")
        };
        let Some(text) = file.text() else { return Ok(Self::default()) };
        match serde_json::from_str::<Self>(text.trim_start_matches('\u{feff}')) {
            Ok(preferences) if preferences.version > VERSION => Err(refuse("a newer lazysql wrote it".to_owned())),
            parsed => parsed.map_err(|cause| refuse(cause.to_string())),
        }
    }
}
