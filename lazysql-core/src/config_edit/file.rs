//! Replaces a text file safely: all at once, through its symlinks, with its mode, and only if nobody else changed it.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::{Code, Error, Result};
use crate::storage;

const MOST_BYTES: u64 = 64 << 20;
const ATTEMPTS: usize = 5;

/// A UTF-8 file as it was when it was read. It need not exist.
#[derive(Clone)]
pub struct TextFile {
    path: PathBuf,
    text: Option<String>,
}

impl TextFile {
    /// Reads the file, of at most 64 MiB.
    pub fn read(path: impl Into<PathBuf>) -> Result<Self> {
        let path = path.into();
        let text = read(&path).map_err(|cause| {
            let help = match cause.kind() {
                ErrorKind::InvalidData => "save it as UTF-8",
                _ => "make it a text file that you can read",
            };
            Error::new(Code::InvalidConfig, format!("can't read {}: {cause}", path.display())).help(help)
        })?;
        Ok(Self { path, text })
    }

    /// Reads the file, and gives it the text that `edit` returns; `None` removes it. Returns the file as it was.
    ///
    /// Updates by lazysql take turns. If another program writes meanwhile, `edit` runs again on the new text.
    /// The file keeps its mode, owner and symlinks. A new file, and any new folder, is private.
    pub fn update(path: &Path, mut edit: impl FnMut(&Self) -> Result<Option<String>>) -> Result<Self> {
        let unwritable = |cause| unwritable(path, cause);
        for _ in 0..ATTEMPTS {
            let file = Self::read(path)?;
            let text = edit(&file)?;
            if text == file.text {
                return Ok(file);
            }
            let real = behind_links(path).map_err(unwritable)?;
            storage::create_dir(folder(&real)).map_err(unwritable)?;
            let _turn = take_turn(folder(&real));
            // Whoever had the turn before may have written. Now that it is ours, only other programs can.
            let current = Self::read(path)?;
            let text = if current.text == file.text { text } else { edit(&current)? };
            if current.swap(&real, text.as_deref()).map_err(unwritable)? {
                return Ok(current);
            }
        }
        Err(Error::new(Code::Storage, format!("another program keeps changing {}", path.display()))
            .help("nothing was written; close that program and try again"))
    }

    /// The path, as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The text, with any byte-order mark, or `None` if there is no file.
    pub fn text(&self) -> Option<&str> {
        self.text.as_deref()
    }

    /// Saves the text as a private `<file>.lazy-sql-backup`, and returns that path, unless it is taken.
    pub fn back_up(&self) -> Result<Option<PathBuf>> {
        let backup = std::path::absolute(&self.path).unwrap_or_default().with_added_extension("lazy-sql-backup");
        let Some(text) = self.text().filter(|_| backup.symlink_metadata().is_err()) else { return Ok(None) };
        match stage(folder(&backup), text, None).and_then(|staged| Ok(staged.persist_noclobber(&backup)?)) {
            Ok(_) => Ok(Some(backup)),
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => Ok(None),
            Err(cause) => Err(unwritable(&backup, cause)),
        }
    }

    /// Puts `text` in place, unless the file is no longer what was read.
    fn swap(&self, real: &Path, text: Option<&str>) -> io::Result<bool> {
        let metadata = fs::metadata(real).ok();
        if metadata.as_ref().is_some_and(|metadata| metadata.permissions().readonly()) {
            return Err(io::Error::other("the file is read-only"));
        }
        let staged = text.map(|text| stage(folder(real), text, metadata.as_ref())).transpose()?;
        if read(&self.path)? != self.text {
            return Ok(false);
        }
        match staged {
            Some(staged) => drop(staged.persist(real)?),
            None => fs::remove_file(real)?,
        }
        storage::sync_dir(folder(real)).map(|()| true)
    }
}

fn read(path: &Path) -> io::Result<Option<String>> {
    match fs::metadata(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(cause),
        Ok(metadata) if !metadata.is_file() => Err(io::Error::other("it is not a regular file")),
        Ok(metadata) if metadata.len() > MOST_BYTES => Err(io::Error::other("it is larger than 64 MiB")),
        Ok(_) => fs::read_to_string(path).map(Some),
    }
}

/// A durable temporary file, which is private until it takes the owner and mode of `like`.
fn stage(folder: &Path, text: &str, like: Option<&Metadata>) -> io::Result<NamedTempFile> {
    let mut staged = tempfile::Builder::new().prefix(".lazy-sql-").tempfile_in(folder)?;
    staged.write_all(text.as_bytes())?;
    if let Some(like) = like {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            let own = staged.as_file().metadata()?;
            if (own.uid(), own.gid()) != (like.uid(), like.gid()) {
                fchown(staged.as_file(), Some(like.uid()), Some(like.gid()))?;
            }
        }
        staged.as_file().set_permissions(like.permissions())?;
    }
    staged.as_file().sync_all()?;
    Ok(staged)
}

/// Where a chain of symlinks ends. Unlike `canonicalize`, it follows a link to a file that doesn't exist yet.
fn behind_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..40 {
        match fs::read_link(&path) {
            Ok(target) => path = folder(&path).join(target),
            Err(_) => return Ok(path),
        }
    }
    Err(io::Error::other("its symlinks form a loop"))
}

fn folder(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// Locks the folder, which outlives the file's replacement and leaves nothing behind. Windows can't lock a folder.
/// Where locks don't work, as on some network disks, the comparison before the swap still holds.
fn take_turn(folder: &Path) -> Option<File> {
    let lock = if cfg!(unix) { File::open(folder) } else { File::create(std::env::temp_dir().join("lazy-sql.lock")) };
    lock.ok().filter(|lock| lock.lock().is_ok())
}

fn unwritable(path: &Path, cause: io::Error) -> Error {
    Error::new(Code::Storage, format!("can't write {}: {cause}", path.display()))
        .help("check the permissions of the file and its folder, and the free space")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn append(path: &Path, more: &str) -> Result<TextFile> {
        TextFile::update(path, |file| Ok(Some(format!("{}{more}", file.text().unwrap_or_default()))))
    }

    #[test]
    fn updates_at_once_lose_nothing() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("new/file");
        std::thread::scope(|scope| {
            for _ in 0..16 {
                scope.spawn(|| append(&path, "x").unwrap());
            }
        });
        assert_eq!(fs::read_to_string(&path).unwrap(), "x".repeat(16));
        assert_eq!(fs::read_dir(folder(&path)).unwrap().count(), 1);
    }

    #[test]
    fn another_programs_change_is_never_overwritten() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("file");
        let interfering = |times: usize| {
            let mut writes = 0..times;
            TextFile::update(&path, |file| {
                writes.next().inspect(|n| fs::write(&path, format!("theirs {n}")).unwrap());
                Ok(Some(format!("{}, ours", file.text().unwrap_or_default())))
            })
        };
        interfering(2).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "theirs 1, ours");
        assert!(interfering(99).err().unwrap().message.contains("keeps changing"));
        assert!(!fs::read_to_string(&path).unwrap().contains("ours"));
    }

    #[cfg(unix)]
    #[test]
    fn modes_and_symlinks_are_kept() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let dir = tempfile::tempdir().unwrap();
        let (link, real) = (dir.path().join("link"), dir.path().join("dotfiles/real"));
        let mode = || fs::metadata(&real).unwrap().permissions().mode() & 0o777;
        symlink("dotfiles/real", &link).unwrap();
        append(&link, "a").unwrap();
        assert_eq!(mode(), 0o600);
        fs::set_permissions(&real, PermissionsExt::from_mode(0o664)).unwrap();
        append(&link, "b").unwrap();
        assert_eq!((mode(), link.is_symlink(), fs::read_to_string(&real).unwrap()), (0o664, true, "ab".into()));
        fs::set_permissions(&real, PermissionsExt::from_mode(0o444)).unwrap();
        assert!(append(&link, "c").err().unwrap().message.contains("read-only"));
    }
}
