//! Removes what has outlived its retention.

use std::path::Path;

use serde::Serialize;

use super::Retention;
use super::ages::Ages;
use crate::audit::{LogFolder, day_of};
use crate::error::{Error, Result};
use crate::review::ReviewFolder;
use crate::undo::KEPT_DAYS;

/// How a sweep tells a record's age.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Timing {
    /// By the clock, and by the days that earlier sweeps have seen pass. A jump of the clock counts for three at most.
    Witnessed,
    /// By the clock alone, as when a human asks for it.
    ByTheClock,
}

/// What a sweep removed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Swept {
    /// The bytes that went from the log.
    pub log_bytes: u64,
    /// The reviews that went.
    pub reviews: u64,
    /// The writes whose rows, kept for an undo, went.
    pub undos: u64,
}

struct Sweep {
    retention: Retention,
    ages: Ages,
    swept: Swept,
    failure: Option<Error>,
}

/// Removes from a data folder what has outlived the retention in its `config.toml`. It blocks on the disk.
///
/// Any number of processes may call it, and it may be cut short at any moment. It removes nothing if the config can't
/// be read. Past any other failure it goes on, and then reports the first.
pub fn sweep(data_dir: &Path, timing: Timing) -> Result<Swept> {
    let retention = Retention::of(data_dir)?;
    let ages = if data_dir.exists() { Ages::open(data_dir, timing)? } else { None };
    let Some(ages) = ages else { return Ok(Swept::default()) };
    let mut sweep = Sweep { retention, ages, swept: Swept::default(), failure: None };
    sweep.log(&LogFolder::new(data_dir));
    sweep.reviews(&ReviewFolder::new(data_dir));
    let saved = sweep.ages.save();
    sweep.failure.map_or(saved.map(|()| sweep.swept), Err)
}

impl Sweep {
    fn tried<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.failure = self.failure.take().or(Some(error))).ok()
    }

    fn log(&mut self, log: &LogFolder) {
        for day in self.tried(log.days()).unwrap_or_default() {
            let bytes = log.size(day);
            self.ages.saw_log(day, bytes);
            let left = if self.ages.has_outlived(day, self.retention.writes_days) {
                log.remove(day).map(|()| 0)
            } else if self.ages.has_outlived(day, self.retention.reads_days) && !self.ages.day(day).thinned {
                log.remove_reads(day)
            } else {
                continue;
            };
            if let Some(left) = self.tried(left) {
                let seen = self.ages.day(day);
                (seen.bytes, seen.thinned) = (left, true);
                self.swept.log_bytes += bytes.saturating_sub(left);
            }
        }
    }

    fn reviews(&mut self, reviews: &ReviewFolder) {
        for (path, changed) in self.tried(reviews.undo_files()).unwrap_or_default() {
            if self.ages.has_outlived(day_of(changed), Some(KEPT_DAYS)) {
                self.swept.undos += u64::from(self.tried(crate::storage::remove_file(&path)).is_some());
            }
        }
        let Some(days) = self.retention.writes_days else { return };
        for (id, changed) in self.tried(reviews.folders()).unwrap_or_default() {
            if self.ages.has_outlived(day_of(changed), Some(days)) {
                self.swept.reviews += u64::from(self.tried(reviews.remove_if_over(&id)) == Some(true));
            }
        }
    }
}
