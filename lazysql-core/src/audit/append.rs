//! Adds lines to a file that other processes also add to, replace and delete.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use crate::storage;

/// Some file systems never give a path and its open file the same identity.
const MOST_MISSES: u32 = 4;

/// A log file that is kept open between lines, which halves what a line costs.
#[derive(Debug)]
pub(super) struct Appender {
    pub file: File,
    path: PathBuf,
    identity: Option<Identity>,
    /// The file's length after this appender's last line.
    end: u64,
}

/// Changes when a path leads to another file, or when the file's permissions change.
type Identity = (u64, u64, u32);

#[cfg(unix)]
fn identity(metadata: &Metadata) -> Option<Identity> {
    use std::os::unix::fs::MetadataExt;
    Some((metadata.dev(), metadata.ino(), metadata.mode()))
}

#[cfg(not(unix))]
fn identity(_: &Metadata) -> Option<Identity> {
    None
}

impl Appender {
    fn open(path: &Path) -> io::Result<Self> {
        let open = || storage::private_file().read(true).append(true).open(path);
        let file = match (open(), path.parent()) {
            (Err(cause), Some(dir)) if cause.kind() == ErrorKind::NotFound => {
                storage::create_dir(dir).and_then(|()| open())?
            }
            (file, _) => file?,
        };
        Ok(Self { identity: identity(&file.metadata()?), file, path: path.to_owned(), end: 0 })
    }

    /// Adds `line`, which starts and ends with a line feed, to the file that `path` now leads to.
    pub fn append(mut kept: Option<Self>, path: &Path, line: &[u8]) -> io::Result<Self> {
        let mut misses = 0;
        loop {
            let usable = kept.take().filter(|kept| kept.path.as_os_str() == path.as_os_str());
            let mut own = usable.map_or_else(|| Self::open(path), Ok)?;
            own.file.lock()?;
            // A log that was moved, deleted or swept must lose no later event.
            let length = match path.metadata() {
                Ok(now) if identity(&now) == own.identity || misses == MOST_MISSES => now.len(),
                Err(cause) if cause.kind() != ErrorKind::NotFound || misses == MOST_MISSES => return Err(cause),
                _ => {
                    misses += 1;
                    continue;
                }
            };
            // A crash or a full disk can leave half a line, which must not swallow this one.
            let mut last = [b'\n'];
            if length != own.end && own.file.seek(SeekFrom::End(-1)).is_ok() {
                own.file.read_exact(&mut last)?;
            }
            let line = &line[usize::from(last == [b'\n'])..];
            own.file.write_all(line)?;
            own.end = length + line.len() as u64;
            own.file.unlock()?;
            return Ok(own);
        }
    }

    /// Where a replaced file can't be told from the old one, each line opens it anew.
    pub fn keep(self) -> Option<Self> {
        self.identity.is_some().then_some(self)
    }
}
