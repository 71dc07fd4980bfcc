//! How much of the disk the log and the reviews take.

use std::path::Path;

use jiff::civil::Date;
use serde::Serialize;

use crate::audit::LogFolder;
use crate::error::{Code, Error};
use crate::review::ReviewFolder;

const LARGE_BYTES: u64 = 1_000_000_000;

/// The sizes in a data folder. What can't be read counts for nothing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Usage {
    /// The size of the log.
    pub log_bytes: u64,
    /// The days that it has entries for.
    pub log_days: usize,
    /// The first of them.
    pub oldest_day: Option<Date>,
    /// The size of the reviews, with the rows that are kept for undos.
    pub review_bytes: u64,
    /// Their number.
    pub reviews: usize,
}

fn size(dir: &Path) -> u64 {
    let entries = std::fs::read_dir(dir).into_iter().flatten().flatten();
    entries
        .filter_map(|it| it.metadata().ok().map(|file| if file.is_dir() { size(&it.path()) } else { file.len() }))
        .sum()
}

impl Usage {
    /// Measures a data folder. It blocks on the disk, and visits every review.
    pub fn of(data_dir: &Path) -> Self {
        let (log, reviews) = (LogFolder::new(data_dir), ReviewFolder::new(data_dir));
        let days = log.days().unwrap_or_default();
        Self {
            log_bytes: days.iter().map(|day| log.size(*day)).sum(),
            log_days: days.len(),
            oldest_day: days.first().copied(),
            review_bytes: size(reviews.path()),
            reviews: reviews.folders().map_or(0, |folders| folders.len()),
        }
    }

    /// What to tell the user, once the two take over 1 GB.
    pub fn warning(&self) -> Option<Error> {
        let bytes = self.log_bytes + self.review_bytes;
        (bytes > LARGE_BYTES).then(|| {
            Error::new(Code::Storage, format!("the log and the reviews take {}", crate::text::size(bytes)))
                .help("shorten [retention] in config.toml and run `lazysql prune`, or set log_results = false")
        })
    }
}
