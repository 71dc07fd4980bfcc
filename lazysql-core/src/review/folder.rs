//! Reviews on disk: a folder each, of files that are written once.
//!
//! A file appears whole or not at all, and never replaces another, so creating `claim.json` settles every race. Its
//! writer locks it before it appears; the system frees that lock when the writer dies.

mod bare;
mod prune;

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Claim, Hold, Outcome, Proposal, Record, ReviewStore, Stage};
use crate::error::{Code, Error, Result};
use crate::storage;
use crate::undo::UndoData;

const VERSION: u32 = 1;
/// A review this small is read sooner than another thread could be woken for it.
const SMALL_BYTES: u64 = 32 << 10;
const REQUEST: &str = "request.json";
const CLAIM: &str = "claim.json";
const OUTCOME: &str = "outcome.json";
/// Apart from the reviews, so that finding what is overdue doesn't visit them all.
const UNDO: &str = ".undo";
const WATCHERS: &str = ".watchers";
/// On Windows an exclusive lock would keep readers out. Elsewhere those who only look share theirs, and so never take
/// each other for the holder.
const SHARES_HOLDS: bool = cfg!(windows);

/// The `reviews` folder.
#[derive(Debug, Clone)]
pub struct ReviewFolder {
    dir: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

#[derive(Deserialize)]
struct Nothing {}

impl ReviewFolder {
    /// The reviews under a data folder. It is created by the first review.
    pub fn new(data_dir: &Path) -> Self {
        Self { dir: data_dir.join("reviews") }
    }

    async fn sync(&self) -> Result<()> {
        let dir = self.dir.clone();
        storage::blocking(move || storage::sync_dir(&dir).map_err(|cause| storage::failure("write", &dir, cause))).await
    }

    fn existing(&self, id: &str) -> Result<PathBuf> {
        let dir = self.dir.join(id);
        if is_id(id) && exists(&dir.join(REQUEST))? {
            return Ok(dir);
        }
        let cause = if is_id(id) { format!("there is no review {id}") } else { "that is not a review's id".into() };
        Err(Error::new(Code::UnknownReview, cause)
            .help("use the id exactly as given; `lazysql proposal list` has them"))
    }
}

/// An id becomes part of a path.
fn is_id(id: &str) -> bool {
    (1..=32).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

fn exists(path: &Path) -> Result<bool> {
    path.try_exists().map_err(|cause| storage::failure("read", path, cause))
}

/// A folder that isn't there yet is empty.
fn entries(dir: &Path) -> Result<impl Iterator<Item = std::fs::DirEntry> + use<>> {
    let entries = match std::fs::read_dir(dir) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => None,
        entries => Some(entries.map_err(|cause| storage::failure("read", dir, cause))?),
    };
    Ok(entries.into_iter().flatten().flatten())
}

fn changed(entry: &std::fs::DirEntry) -> Option<Timestamp> {
    Timestamp::try_from(entry.metadata().ok()?.modified().ok()?).ok()
}

/// Whether a file is locked. `is_shared` says how its holders lock it.
fn is_held(path: &Path, is_shared: bool) -> Result<bool> {
    let unreadable = |cause| storage::failure("read", path, cause);
    let file = File::open(path).map_err(unreadable)?;
    match if is_shared { file.try_lock() } else { file.try_lock_shared() } {
        Ok(()) => Ok(false),
        Err(TryLockError::WouldBlock) => Ok(true),
        Err(TryLockError::Error(cause)) => Err(unreadable(cause)),
    }
}

fn stage(dir: &Path) -> Result<Stage> {
    // A claimant stores its outcome before it lets go, so the lock is tested first.
    let claim = exists(&dir.join(CLAIM))?.then(|| is_held(&dir.join(CLAIM), SHARES_HOLDS)).transpose()?;
    Ok(match claim {
        _ if exists(&dir.join(OUTCOME))? => Stage::Ended,
        Some(true) => Stage::Running,
        Some(false) => Stage::Abandoned,
        None if is_held(&dir.join(REQUEST), SHARES_HOLDS)? => Stage::Awaited,
        None => Stage::Unattended,
    })
}

/// Returns the locked file, or `None` if another came first.
async fn write_once(dir: PathBuf, name: &str, content: &(impl Serialize + Sync)) -> Result<Option<Hold>> {
    let path = dir.join(name);
    let json = serde_json::to_vec(&Versioned { version: VERSION, content });
    storage::blocking(move || {
        let write = || -> io::Result<Option<Hold>> {
            storage::create_dir(&dir)?;
            let mut draft = tempfile::NamedTempFile::new_in(&dir)?;
            draft.write_all(&json?)?;
            draft.as_file().sync_all()?;
            if SHARES_HOLDS { draft.as_file().lock_shared() } else { draft.as_file().lock() }?;
            let file = match draft.persist_noclobber(&path) {
                Err(lost) if lost.error.kind() == ErrorKind::AlreadyExists => return Ok(None),
                file => file?,
            };
            storage::sync_dir(&dir)?;
            Ok(Some(Box::new(file)))
        };
        write().map_err(|cause| storage::failure("write", &path, cause))
    })
    .await
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let json = std::fs::read(path).map_err(|cause| storage::failure("read", path, cause))?;
    let unusable = |cause: String, help| Error::new(Code::Storage, format!("{} {cause}", path.display())).help(help);
    let newer = |version| unusable(format!("has format version {version}"), "upgrade lazysql");
    match serde_json::from_slice::<Versioned<T>>(&json) {
        Ok(Versioned { version: VERSION, content }) => Ok(content),
        Ok(Versioned { version, .. }) => Err(newer(version)),
        Err(cause) => Err(match serde_json::from_slice::<Versioned<Nothing>>(&json) {
            Ok(Versioned { version, .. }) if version != VERSION => newer(version),
            _ => unusable(
                format!("is damaged at byte {}", cause.column()),
                "this review can't run; check `lazysql log`, and ask for the write again if it is still needed",
            ),
        }),
    }
}

fn read_if_there<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    exists(path)?.then(|| read(path)).transpose()
}

#[async_trait]
impl ReviewStore for ReviewFolder {
    async fn create(&self, proposal: &Proposal) -> Result<Hold> {
        let dir = self.dir.join(&proposal.id);
        let hold = write_once(dir.clone(), REQUEST, proposal).await?;
        self.sync().await?;
        hold.ok_or_else(|| storage::failure("create", &dir, "it exists"))
    }

    async fn claim(&self, id: &str, claim: &Claim) -> Result<Option<Hold>> {
        let dir = self.existing(id)?;
        // An outcome proves a claim, even if that file has been lost.
        if exists(&dir.join(OUTCOME))? { Ok(None) } else { write_once(dir, CLAIM, claim).await }
    }

    async fn finish(&self, id: &str, outcome: &Outcome) -> Result<bool> {
        let dir = self.existing(id)?;
        let stored = write_once(dir.clone(), OUTCOME, outcome).await;
        Ok(stored.inspect_err(|_| bare::leave(&dir, outcome.response.status))?.is_some())
    }

    async fn stage(&self, id: &str) -> Result<Stage> {
        stage(&self.existing(id)?)
    }

    async fn load(&self, id: &str) -> Result<Record> {
        let (dir, id) = (self.existing(id)?, id.to_owned());
        let bytes = |name| dir.join(name).metadata().map_or(0, |file| file.len());
        let is_small = [REQUEST, CLAIM, OUTCOME].into_iter().map(bytes).sum::<u64>() < SMALL_BYTES;
        let load = move || {
            // Read against the order of writing, so that an outcome never comes without its claim.
            let outcome = read_if_there(&dir.join(OUTCOME))?.or_else(|| bare::find(&dir, &id));
            let claim = read_if_there(&dir.join(CLAIM))?;
            Ok(Record { proposal: Proposal { id, ..read(&dir.join(REQUEST))? }, claim, outcome })
        };
        if !is_small {
            return storage::blocking(load).await;
        }
        // A list loads thousands, and other calls must get their turns meanwhile.
        tokio::task::coop::consume_budget().await;
        load()
    }

    async fn ids(&self, changed_since: Option<Timestamp>) -> Result<Vec<String>> {
        let dir = self.dir.clone();
        storage::blocking(move || {
            let wanted = entries(&dir)?.filter(|entry| changed_since.is_none() || changed(entry) >= changed_since);
            Ok(wanted.filter_map(|entry| entry.file_name().into_string().ok()).filter(|id| is_id(id)).collect())
        })
        .await
    }

    async fn keep_undo(&self, id: &str, data: &UndoData) -> Result<()> {
        let (dir, is_first) = (self.existing(id)?.with_file_name(UNDO), !exists(&self.dir.join(UNDO))?);
        let kept = write_once(dir.clone(), &format!("{id}.json"), data).await?;
        if is_first {
            self.sync().await?;
        }
        kept.map(drop).ok_or_else(|| storage::failure("write", &dir, "it has this review's rows already"))
    }

    async fn undo_data(&self, id: &str) -> Result<Option<UndoData>> {
        let path = self.existing(id)?.with_file_name(UNDO).join(format!("{id}.json"));
        storage::blocking(move || read_if_there(&path)).await
    }

    async fn watch(&self) -> Result<Hold> {
        let path = self.dir.join(WATCHERS);
        let file = storage::create_dir(&self.dir).and_then(|()| storage::private_file().write(true).open(&path));
        let file = file.and_then(|file| file.lock_shared().map(|()| file));
        Ok(Box::new(file.map_err(|cause| storage::failure("write", &path, cause))?))
    }

    async fn is_watched(&self) -> bool {
        is_held(&self.dir.join(WATCHERS), true).unwrap_or(false)
    }
}
