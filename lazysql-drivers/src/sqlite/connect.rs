//! Opens a file, hardens the connection, and notices when the file is no longer the one that was opened.

use std::fs::Metadata;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use lazysql_core::driver::{Access, Address, Target};
use lazysql_core::{Code, Error, Result};
use rusqlite::config::DbConfig;
use rusqlite::limits::Limit;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::authorizer::Authorizer;
use super::worker::Brake;
use super::{errors, functions, url};

/// The longest string or blob that a read may load or build.
const MAX_VALUE_BYTES: i32 = 256 << 20;

/// The most that SQLite may allocate. A few hundred bytes of subqueries can make its compiler ask for any amount.
const MAX_HEAP_BYTES: i64 = 1 << 30;

/// What to open, and what for.
#[derive(Debug, Clone)]
pub(super) struct Source {
    pub path: PathBuf,
    pub access: Access,
    foreign_keys: bool,
}

impl Source {
    pub fn new(target: &Target, access: Access) -> Result<Self> {
        let Address::File(path) = &target.address else {
            return Err(Error::new(Code::InvalidUrl, "a SQLite database must be a file").help("give the file's path"));
        };
        Ok(Self { path: path.clone(), access, foreign_keys: !target.options.contains_key(url::FOREIGN_KEYS) })
    }

    fn metadata(&self) -> Result<Metadata> {
        let found = if self.path.is_absolute() { self.path.metadata() } else { Err(ErrorKind::NotFound.into()) };
        let (cause, help) = match found {
            Ok(metadata) if metadata.is_file() => return Ok(metadata),
            Ok(_) => ("it is not a file".to_owned(), "give the path of the database file itself"),
            Err(cause) if cause.kind() == ErrorKind::NotFound => {
                ("there is no such file".to_owned(), "check the path; lazysql never creates a database")
            }
            Err(cause) => (cause.to_string(), "check the path and its permissions"),
        };
        Err(errors::cannot_open(&self.path, &cause).help(help))
    }

    fn has_log(&self) -> bool {
        let mut log = self.path.clone().into_os_string();
        log.push("-wal");
        Path::new(&log).exists()
    }
}

/// Tells one state of a file from another, by `stat` alone: closing a second handle would drop SQLite's locks.
#[derive(PartialEq)]
struct Stamp {
    identity: (u64, u64),
    content: (u64, Option<SystemTime>, (i64, i64)),
}

impl Stamp {
    fn of(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        let (identity, changed) = {
            use std::os::unix::fs::MetadataExt;
            ((metadata.dev(), metadata.ino()), (metadata.ctime(), metadata.ctime_nsec()))
        };
        // Windows lets nobody delete or replace a file that SQLite has open.
        #[cfg(not(unix))]
        let (identity, changed) = Default::default();
        Self { identity, content: (metadata.len(), metadata.modified().ok(), changed) }
    }
}

/// An open file.
pub(super) struct Database {
    pub connection: Connection,
    pub source: Source,
    pub authorizer: Authorizer,
    pub brake: Arc<Brake>,
    stamp: Stamp,
    /// Opened without locks, which is right only while the file doesn't change.
    is_unlocked: bool,
}

impl Database {
    pub fn open(source: Source, brake: Arc<Brake>) -> Result<Self> {
        let metadata = source.metadata()?;
        let attempt = |unlocked| Self::attempt(&source, &brake, Stamp::of(&metadata), unlocked);
        // A crashed writer's journal keeps every reader out until it is rolled back, which only restores what was
        // committed. Opening the file for writing does that, as in any other program.
        let recovering = |cause| {
            if !errors::needs_recovery(&cause) {
                return Err(cause);
            }
            let writer = Source { access: Access::Write, ..source.clone() };
            Self::attempt(&writer, &brake, Stamp::of(&metadata), false).map(drop).map_err(|_| cause)?;
            attempt(false)
        };
        // A reader of a WAL file must create its side files. If it may not, and there is no log, the file is complete.
        let opened = attempt(false).or_else(recovering).or_else(|cause| match cause.sqlite_error_code() {
            Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen)
                if source.access == Access::Read && !source.has_log() && !errors::needs_recovery(&cause) =>
            {
                attempt(true)
            }
            _ => Err(cause),
        });
        opened.map_err(|cause| errors::opening(&source.path, &cause))
    }

    fn attempt(source: &Source, brake: &Arc<Brake>, stamp: Stamp, is_unlocked: bool) -> rusqlite::Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_NO_MUTEX
            | match source.access {
                Access::Read => OpenFlags::SQLITE_OPEN_READ_ONLY,
                // The reviewed path had its links resolved, so a link there now leads to another database.
                Access::Write => OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NOFOLLOW,
            };
        let mut connection = if is_unlocked {
            let path = source.path.as_os_str().as_encoded_bytes();
            let path = percent_encoding::percent_encode(path, percent_encoding::NON_ALPHANUMERIC);
            Connection::open_with_flags(format!("file:{path}?immutable=1"), flags | OpenFlags::SQLITE_OPEN_URI)?
        } else {
            Connection::open_with_flags(&source.path, flags)?
        };
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_FKEY, source.foreign_keys)?;
        connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
        // SQLite has this limit only for the whole process, so one that the program has set stands.
        if connection.query_row("PRAGMA hard_heap_limit", [], |row| row.get::<_, i64>(0))? == 0 {
            connection.pragma_update(None, "hard_heap_limit", MAX_HEAP_BYTES)?;
        }
        if source.access == Access::Read {
            connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)?;
            connection.execute_batch("PRAGMA query_only = ON")?;
        }
        functions::register(&connection)?;
        let authorizer = Authorizer::install(&mut connection, source.access)?;
        connection.busy_timeout(Duration::ZERO)?;
        let brake = Arc::clone(brake);
        let mut database = Self { connection, source: source.clone(), authorizer, brake, stamp, is_unlocked };
        // Loading the schema proves that this is a database. So does a lock, which the first statement will wait for.
        match database.load_schema() {
            Err(cause) if cause.sqlite_error_code() != Some(ErrorCode::DatabaseBusy) => return Err(cause),
            _ => database.brake.install(&mut database.connection)?,
        }
        Ok(database)
    }

    /// Brings the cached schema up to date. SQLite itself does so only once a statement runs.
    pub fn load_schema(&self) -> rusqlite::Result<()> {
        self.connection.execute_batch("SELECT 1 FROM sqlite_schema WHERE 0")
    }

    fn is_unchanged(&self) -> bool {
        self.source.metadata().is_ok_and(|now| Stamp::of(&now) == self.stamp)
            && !(self.is_unlocked && self.source.has_log())
    }

    /// Reopens a file that changed in any way: a copy written over it can pass SQLite's own check of its cache.
    pub fn reopen_if_changed(&mut self) -> Result<()> {
        if !self.is_unchanged() {
            *self = Self::open(self.source.clone(), Arc::clone(&self.brake))?;
        }
        Ok(())
    }

    /// Fails if a read that held no lock may have seen half of a write.
    pub fn check_read(&self) -> Result<()> {
        if self.is_unlocked && !self.is_unchanged() {
            let cause = format!("{} changed while it was being read", self.source.path.display());
            return Err(Error::new(Code::ConnectionLost, cause).help("try again"));
        }
        Ok(())
    }

    /// Fails if the path no longer leads to the open file, where a write would be lost.
    pub fn check_in_place(&self) -> Result<()> {
        if self.source.metadata().is_ok_and(|now| Stamp::of(&now).identity == self.stamp.identity) {
            return Ok(());
        }
        let cause = format!("{} was deleted or replaced during the write", self.source.path.display());
        Err(Error::new(Code::ConnectionLost, cause).help("check the file, then propose the write again"))
    }
}
