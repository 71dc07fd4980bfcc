//! Files and folders that only their owner can open.

use std::fs::{DirBuilder, OpenOptions};
use std::io;
use std::path::Path;

use crate::error::{Code, Error, Result};

/// Creates a folder and its parents, with mode 0700.
pub fn create_dir(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Options that create a file with mode 0600.
pub fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true);
    options
}

/// Makes a folder's new entries survive a power cut. Windows has no such step.
pub(crate) fn sync_dir(path: &Path) -> io::Result<()> {
    if cfg!(unix) { std::fs::File::open(path)?.sync_all() } else { Ok(()) }
}

/// Deletes a file, if it is there.
pub(crate) fn remove_file(path: &Path) -> Result<()> {
    match std::fs::remove_file(path) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(failure("delete", path, cause)),
        _ => Ok(()),
    }
}

/// Words a failure to `action` a path.
pub fn failure(action: &str, path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::new(Code::Storage, format!("can't {action} {}: {cause}", path.display()))
        .help("check the folder's permissions and free space, or set LAZY_SQL_DATA_DIR to another one")
}

/// Runs slow file work off the async threads.
pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|cause| Error::new(Code::Storage, cause.to_string()))?
}
