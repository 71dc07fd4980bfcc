//! A folder whose database files a caller may read, by their paths within it.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use crate::driver::{Address, Registry, Target};
use crate::error::{Code, Error, Result};

const MAX_LISTED: usize = 100;
/// Listing a home folder must still be quick.
const MAX_VISITED: usize = 20_000;

/// A folder of database files, with its links resolved.
#[derive(Debug, Clone)]
pub struct FileRoot(PathBuf);

impl FileRoot {
    /// The folder must exist.
    pub fn new(dir: &Path) -> Result<Self> {
        dunce::canonicalize(dir).ok().filter(|dir| dir.is_dir()).map(Self).ok_or_else(|| {
            Error::new(Code::InvalidArgument, format!("{} is not a folder", dir.display())).help("check the path")
        })
    }

    /// The file that `path` leads to, if that lies in the folder. Nothing tells a missing file from one outside.
    pub(super) fn target(&self, path: &str, registry: &Registry) -> Option<Target> {
        let real =
            dunce::canonicalize(self.0.join(path)).ok().filter(|real| real.starts_with(&self.0) && real.is_file())?;
        registry.parse(real.to_str()?).ok().filter(|target| target.address == Address::File(real))
    }

    /// The first files that a driver knows by their name, shallowest first.
    pub(super) fn files(&self, registry: &Registry) -> Vec<String> {
        let (mut files, mut folders, mut visited) = (Vec::new(), VecDeque::from([self.0.clone()]), 0);
        while let Some(folder) = folders.pop_front().filter(|_| files.len() < MAX_LISTED && visited < MAX_VISITED) {
            let mut entries: Vec<_> =
                std::fs::read_dir(folder).into_iter().flatten().flatten().take(MAX_VISITED).collect();
            entries.sort_by_cached_key(std::fs::DirEntry::file_name);
            visited += entries.len();
            for entry in entries {
                let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
                if name.starts_with('.') {
                    continue;
                } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    folders.push_back(path);
                } else if registry.drivers().any(|driver| driver.is_file_name(&name)) {
                    files.extend(path.strip_prefix(&self.0).ok().and_then(Path::to_str).map(str::to_owned));
                }
            }
        }
        files.truncate(MAX_LISTED);
        files
    }
}
