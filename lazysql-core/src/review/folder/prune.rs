//! Finds and removes old reviews, for the retention.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::{REQUEST, ReviewFolder, UNDO, changed, entries, exists, is_id, read, stage};
use crate::error::Result;
use crate::review::{Proposal, Stage};
use crate::storage;

impl ReviewFolder {
    pub(crate) fn path(&self) -> &Path {
        &self.dir
    }

    /// Each review's id, and when it last changed.
    pub(crate) fn folders(&self) -> Result<Vec<(String, Timestamp)>> {
        let all = entries(&self.dir)?.filter_map(|it| Some((it.file_name().into_string().ok()?, changed(&it)?)));
        Ok(all.filter(|(id, _)| is_id(id)).collect())
    }

    /// Each file of rows that are kept for an undo, and when it was written.
    pub(crate) fn undo_files(&self) -> Result<Vec<(PathBuf, Timestamp)>> {
        Ok(entries(&self.dir.join(UNDO))?.filter_map(|it| Some((it.path(), changed(&it)?))).collect())
    }

    /// Removes a review unless it is running or can still be approved, and says whether it did.
    pub(crate) fn remove_if_over(&self, id: &str) -> Result<bool> {
        let dir = self.dir.join(id);
        let request = dir.join(REQUEST);
        let is_over = !exists(&request)?
            || match stage(&dir)? {
                Stage::Ended | Stage::Abandoned => true,
                Stage::Unattended => !read(&request).is_ok_and(|it: Proposal| !it.has_expired()),
                Stage::Awaited | Stage::Running => false,
            };
        if is_over {
            // The request goes first and for good: left without its claim, it would be pending again.
            storage::remove_file(&request)?;
            let removed = storage::sync_dir(&dir).and_then(|()| std::fs::remove_dir_all(&dir));
            removed.map_err(|cause| storage::failure("delete", &dir, cause))?;
        }
        Ok(is_over)
    }
}
