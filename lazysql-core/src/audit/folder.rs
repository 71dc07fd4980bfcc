//! The log on disk: a JSONL file for each UTC day, shared by any number of processes.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use parking_lot::Mutex;

use super::append::Appender;
use super::{AuditSink, Event, Kind};
use crate::error::Result;
use crate::storage;

/// A folder of `YYYY-MM-DD.jsonl` files.
#[derive(Debug, Clone)]
pub struct LogFolder {
    dir: PathBuf,
    kept: Arc<Mutex<Option<Appender>>>,
}

pub(crate) fn day_of(time: Timestamp) -> Date {
    Offset::UTC.to_datetime(time).date()
}

impl LogFolder {
    /// The log under a data folder. It is created by the first event.
    pub fn new(data_dir: &Path) -> Self {
        Self { dir: data_dir.join("logs"), kept: Arc::default() }
    }

    /// The days that have events, oldest first.
    pub fn days(&self) -> Result<Vec<Date>> {
        let entries = match std::fs::read_dir(&self.dir) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(|cause| storage::failure("read", &self.dir, cause))?,
        };
        let day = |entry: std::fs::DirEntry| entry.file_name().to_str()?.strip_suffix(".jsonl")?.parse().ok();
        let mut days: Vec<Date> = entries.flatten().filter_map(day).collect();
        days.sort();
        Ok(days)
    }

    pub(super) fn path(&self, day: Date) -> PathBuf {
        self.dir.join(format!("{day}.jsonl"))
    }

    fn append(&self, path: &Path, event: &Event<'_>) -> io::Result<Appender> {
        let mut line = Vec::with_capacity(4096);
        line.push(b'\n');
        event.write_json(&mut line)?;
        line.push(b'\n');
        // A file's lock doesn't keep out another thread with the same handle, so each takes the handle for itself.
        let kept = self.kept.lock().take();
        Appender::append(kept, path, &line)
    }
}

#[async_trait]
impl AuditSink for LogFolder {
    async fn record(&self, event: &Event<'_>) -> Result<()> {
        let path = self.path(day_of(event.time));
        let appender = self.append(&path, event).map_err(|cause| storage::failure("write the log", &path, cause))?;
        if !matches!(event.event, Kind::Intent | Kind::Outcome) {
            *self.kept.lock() = appender.keep();
            return Ok(());
        }
        let dir = self.dir.clone();
        storage::blocking(move || {
            let synced = appender.file.sync_data().and_then(|()| storage::sync_dir(&dir));
            synced.map_err(|cause| storage::failure("write the log", &path, cause))
        })
        .await
    }
}

#[cfg(test)]
mod tests {
    use std::fs::File;
    use std::io::Write;
    use std::ops::ControlFlow;

    use super::*;
    use crate::response::Status;

    /// A day's events, and its number of damaged lines.
    fn read(log: &LogFolder, day: Date) -> (Vec<Event<'static>>, usize) {
        let mut events = Vec::new();
        let damaged = log.search(day, None, &Default::default(), |_, event| {
            events.push(event);
            ControlFlow::Continue(())
        });
        (events, damaged.unwrap())
    }

    #[tokio::test]
    async fn any_payload_is_read_back_as_it_was() {
        let dir = tempfile::tempdir().unwrap();
        let (log, mut dice) = (LogFolder::new(dir.path()), fastrand::Rng::with_seed(7));
        let mut events = Vec::new();
        for length in 0..200 {
            let char = |_| if dice.u8(..8) == 0 { dice.char(..) } else { dice.char(..'\u{80}') };
            let payload = Some((0..length).map(char).collect::<String>().into());
            events
                .insert(0, Event { payload, withheld: Some("}".into()), ..Event::new(Kind::Call, Status::Ok, "cli") });
            log.record(&events[0]).await.unwrap();
        }
        let read_back = log.days().unwrap().into_iter().rev().flat_map(|day| read(&log, day).0);
        assert_eq!(read_back.collect::<Vec<_>>(), events);
    }

    #[tokio::test]
    async fn a_torn_line_costs_only_itself() {
        let dir = tempfile::tempdir().unwrap();
        let log = LogFolder::new(dir.path());
        let event = Event::new(Kind::Intent, Status::Running, "cli");
        log.record(&event).await.unwrap();
        let day = log.days().unwrap()[0];
        File::options().append(true).open(log.path(day)).unwrap().write_all(b"{\"version\":1,\"ti").unwrap();
        log.record(&event).await.unwrap();

        assert_eq!(read(&log, day), (vec![event.clone(), event], 1));
    }

    #[tokio::test]
    async fn an_open_log_follows_its_path_and_notices_what_others_wrote() {
        let dir = tempfile::tempdir().unwrap();
        let (log, event) = (LogFolder::new(dir.path()), Event::new(Kind::Call, Status::Ok, "cli"));
        let (day, other) = (day_of(event.time), dir.path().join("other"));
        let path = log.path(day);
        let counts = async || {
            log.record(&event).await.unwrap();
            let (events, damaged) = read(&log, day);
            (events.len(), damaged)
        };
        assert_eq!(counts().await, (1, 0));
        File::options().append(true).open(&path).unwrap().write_all(b"{\"version\":1,\"ti").unwrap();
        assert_eq!(counts().await, (2, 1));
        std::fs::copy(&path, &other).and_then(|_| std::fs::rename(&other, &path)).unwrap();
        assert_eq!(counts().await, (3, 1));
        std::fs::rename(&path, &other).unwrap();
        assert_eq!(counts().await, (1, 0));
        std::fs::remove_dir_all(&log.dir).unwrap();
        assert_eq!(counts().await, (1, 0));
    }
}
