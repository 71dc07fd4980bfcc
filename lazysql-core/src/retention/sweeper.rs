//! A gate's own log, which has its data folder swept while it is in use.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use async_trait::async_trait;

use super::{Timing, is_due, sweep};
use crate::audit::{AuditSink, Event, LogFolder};
use crate::error::Result;

/// The first look leaves a process's start alone.
const FIRST_LOOK_SECONDS: u64 = 5;
const LOOK_EVERY_SECONDS: u64 = 3_600;

pub(crate) struct Sweeper {
    log: LogFolder,
    data_dir: PathBuf,
    warn: Arc<dyn Fn(&str) + Send + Sync>,
    began: Instant,
    /// In seconds since `began`.
    next_look: AtomicU64,
}

impl Sweeper {
    pub(crate) fn new(data_dir: &Path, warn: Arc<dyn Fn(&str) + Send + Sync>) -> Self {
        let (log, next_look) = (LogFolder::new(data_dir), FIRST_LOOK_SECONDS.into());
        Self { log, data_dir: data_dir.to_owned(), warn, began: Instant::now(), next_look }
    }

    /// Nothing waits for the thread, since a sweep may be cut short.
    fn look(&self) {
        let (data_dir, warn) = (self.data_dir.clone(), self.warn.clone());
        let _ = std::thread::Builder::new().spawn(move || {
            if is_due(&data_dir) {
                let usage = sweep(&data_dir, Timing::Witnessed).map(|_| super::Usage::of(&data_dir));
                let warning = usage.map_or_else(Some, |usage| usage.warning());
                warning.iter().for_each(|warning| warn(&warning.to_string()));
            }
        });
    }
}

#[async_trait]
impl AuditSink for Sweeper {
    async fn record(&self, event: &Event<'_>) -> Result<()> {
        let (recorded, now) = (self.log.record(event).await, self.began.elapsed().as_secs());
        let later = |next| (now >= next).then_some(now + LOOK_EVERY_SECONDS);
        if self.next_look.fetch_update(Ordering::Relaxed, Ordering::Relaxed, later).is_ok() {
            self.look();
        }
        recorded
    }
}
