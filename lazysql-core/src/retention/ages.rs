//! How old each day's records are, as far as a clock that may jump can be believed.
//!
//! `retention.json` counts the days that have been seen to pass since each day's log last changed. Its lock is the
//! right to sweep. If it is lost, the counts start again, so that nothing goes early.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::Timing;
use crate::audit::{LogFolder, day_of};
use crate::error::Result;
use crate::storage;

const FILE: &str = "retention.json";
const VERSION: u32 = 1;
/// A longer gap between two sweeps can't be told from a clock that jumped.
const LONGEST_GAP_DAYS: u16 = 3;

#[derive(Default, Serialize, Deserialize)]
struct Ledger {
    version: u32,
    swept: Date,
    days: BTreeMap<Date, Day>,
}

#[derive(Default, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Day {
    age: u16,
    /// The size of its log at that age.
    pub(super) bytes: u64,
    /// Whether the reads have gone from that log.
    pub(super) thinned: bool,
}

pub(super) struct Ages {
    path: PathBuf,
    file: File,
    timing: Timing,
    earlier: BTreeMap<Date, Day>,
    /// Only the days that this sweep asks about are kept.
    ledger: Ledger,
}

fn parse(json: &str) -> Option<Ledger> {
    serde_json::from_str(json).ok().filter(|ledger: &Ledger| ledger.version == VERSION)
}

fn days_between(earlier: Date, later: Date) -> u16 {
    (later.duration_since(earlier).as_hours() / 24).clamp(0, u16::MAX.into()) as u16
}

/// Whether a data folder has records of another day, and hasn't been [swept](super::sweep) today. It is quick.
pub fn is_due(data_dir: &Path) -> bool {
    let today = day_of(Timestamp::now());
    let ledger = std::fs::read_to_string(data_dir.join(FILE)).ok().and_then(|json| parse(&json));
    ledger.is_none_or(|ledger| ledger.swept != today)
        && LogFolder::new(data_dir).days().is_ok_and(|days| days.iter().any(|day| *day != today))
}

impl Ages {
    /// Brings the ages up to today. `None` if another process is doing that, and the sweep needn't wait for it.
    pub(super) fn open(data_dir: &Path, timing: Timing) -> Result<Option<Self>> {
        let path = data_dir.join(FILE);
        let failure = |cause| storage::failure("write", &path, cause);
        let file = storage::private_file().read(true).write(true).open(&path).map_err(failure)?;
        match (file.try_lock(), timing) {
            (Ok(()), _) => {}
            (Err(TryLockError::WouldBlock), Timing::Witnessed) => return Ok(None),
            (Err(TryLockError::WouldBlock), Timing::ByTheClock) => file.lock().map_err(failure)?,
            (Err(TryLockError::Error(cause)), _) => return Err(failure(cause)),
        }
        let Ledger { swept, days: mut earlier, .. } =
            io::read_to_string(&file).ok().and_then(|json| parse(&json)).unwrap_or_default();
        let today = day_of(Timestamp::now());
        let passed = days_between(swept, today).min(LONGEST_GAP_DAYS);
        earlier.values_mut().for_each(|day| day.age = day.age.saturating_add(passed));
        let ledger = Ledger { version: VERSION, swept: today, days: BTreeMap::new() };
        Ok(Some(Self { path, file, timing, earlier, ledger }))
    }

    pub(super) fn day(&mut self, date: Date) -> &mut Day {
        self.ledger.days.entry(date).or_insert_with(|| self.earlier.get(&date).copied().unwrap_or_default())
    }

    /// A log that has changed is new again: a clock that was set back writes to old days.
    pub(super) fn saw_log(&mut self, date: Date, bytes: u64) {
        if self.day(date).bytes != bytes {
            *self.day(date) = Day { bytes, ..Day::default() };
        }
    }

    /// Whether all that was recorded on `date` is at least `days` old.
    pub(super) fn has_outlived(&mut self, date: Date, days: Option<u16>) -> bool {
        let age = self.day(date).age;
        let by_the_clock = days_between(date, self.ledger.swept);
        days.is_some_and(|days| by_the_clock > days && (age >= days || self.timing == Timing::ByTheClock))
    }

    /// Writes in place, which a full disk mostly allows.
    pub(super) fn save(mut self) -> Result<()> {
        let mut write = || -> io::Result<()> {
            let json = serde_json::to_vec(&self.ledger)?;
            self.file.rewind()?;
            self.file.write_all(&json)?;
            self.file.set_len(json.len() as u64)
        };
        write().map_err(|cause| storage::failure("write", &self.path, cause))
    }
}
