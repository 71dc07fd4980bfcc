//! `registrations.json` in the data folder: where lazysql was registered, and what had to be added to make room.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::file::TextFile;
use super::syntax::Scaffold;
use super::tool::Scope;
use crate::error::Result;
use crate::storage;

const VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
struct Contents {
    version: u32,
    files: Vec<Note>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Note {
    pub(super) file: PathBuf,
    #[serde(flatten)]
    pub(super) scope: Scope,
    pub(super) added: Scaffold,
}

pub(super) struct Ledger(pub(super) PathBuf);

impl Ledger {
    /// A lost ledger costs no more than an empty table left behind, so one that can't be read counts as empty.
    pub(super) fn notes(&self) -> Vec<Note> {
        TextFile::read(&self.0).map(|file| notes(&file)).unwrap_or_default()
    }

    pub(super) fn scaffold(&self, file: &Path) -> Scaffold {
        self.notes().into_iter().find(|note| note.file == file).map(|note| note.added).unwrap_or_default()
    }

    /// Records what was added to `file`, or with `None` forgets the file.
    pub(super) fn record(&self, file: &Path, scope: &Scope, added: Option<&Scaffold>) -> Result<()> {
        let edit = |ledger: &TextFile| {
            let mut files = notes(ledger);
            files.retain(|note| note.file != file);
            files.extend(added.map(|added| Note { file: file.into(), scope: scope.clone(), added: added.clone() }));
            let text = (!files.is_empty()).then(|| serde_json::to_string_pretty(&Contents { version: VERSION, files }));
            text.transpose().map_err(|cause| storage::failure("write", &self.0, cause))
        };
        TextFile::update(&self.0, edit).map(drop)
    }
}

fn notes(ledger: &TextFile) -> Vec<Note> {
    let contents = ledger.text().and_then(|text| serde_json::from_str::<Contents>(text).ok());
    contents.filter(|contents| contents.version == VERSION).unwrap_or_default().files
}
