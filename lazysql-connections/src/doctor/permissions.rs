//! Who can open the data folder, and whether its owner can write to it.

use std::path::Path;

use lazysql_core::{Code, Error};
use serde::Serialize;

/// What is wrong with the data folder, and with the things directly in it.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Permissions {
    /// What other users can open. These are warnings.
    pub shared: Vec<Error>,
    /// The folders that lazysql can't write to. These are failures.
    pub unwritable: Vec<Error>,
}

impl Permissions {
    /// A folder that doesn't exist yet is fine.
    pub(super) fn of(data_dir: &Path) -> Self {
        let inside = std::fs::read_dir(data_dir).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut paths: Vec<_> = std::iter::once(data_dir.to_owned()).chain(inside).collect();
        paths.sort();
        let unwritable = paths.iter().filter(|path| path.is_dir()).filter_map(|path| {
            let cause = tempfile::tempfile_in(path).err()?;
            let error = Error::new(Code::Storage, format!("can't write to {}: {cause}", path.display()));
            Some(error.help("make it yours and writable; nothing runs that can't be logged"))
        });
        Self { shared: paths.iter().filter_map(|path| shared(path)).collect(), unwritable: unwritable.collect() }
    }
}

#[cfg(unix)]
fn shared(path: &Path) -> Option<Error> {
    let metadata = path.metadata().ok()?;
    let (mode, wanted) = (std::os::unix::fs::MetadataExt::mode(&metadata), if metadata.is_dir() { 700 } else { 600 });
    let path = path.to_string_lossy();
    (mode & 0o066 != 0).then(|| {
        Error::new(Code::InvalidConfig, format!("other users can open {path}"))
            .help(format!("run: chmod {wanted} {}", lazysql_core::text::shell_word(&path)))
    })
}

/// A profile folder on Windows is private by its access list, which files inherit.
#[cfg(not(unix))]
fn shared(_: &Path) -> Option<Error> {
    None
}
