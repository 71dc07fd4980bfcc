//! Takes entries out of the log, for the retention.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::Path;

use jiff::civil::Date;
use serde::Deserialize;

use super::{Kind, LogFolder};
use crate::error::Result;
use crate::response::Status;
use crate::storage;

/// One process sweeps at a time, so a draft that a crash left is simply written over.
const DRAFT: &str = ".draft";

#[derive(Deserialize)]
struct Head {
    version: u32,
    event: Kind,
    status: Status,
}

/// A line that is damaged, or from a newer lazysql, may be a write's.
fn is_read(line: &[u8]) -> bool {
    serde_json::from_slice(line).is_ok_and(|head: Head| {
        head.version == 1 && matches!(head.event, Kind::Call | Kind::Export) && head.status != Status::Blocked
    })
}

impl LogFolder {
    pub(crate) fn size(&self, day: Date) -> u64 {
        self.path(day).metadata().map_or(0, |file| file.len())
    }

    pub(crate) fn remove(&self, day: Date) -> Result<()> {
        storage::remove_file(&self.path(day))
    }

    /// Replaces a day's file with one that lacks its reads, and returns the size of that.
    pub(crate) fn remove_reads(&self, day: Date) -> Result<u64> {
        let path = self.path(day);
        let draft = path.with_file_name(DRAFT);
        replace(&path, &draft).map_err(|cause| {
            let _ = std::fs::remove_file(&draft);
            storage::failure("shorten", &path, cause)
        })
    }
}

fn replace(path: &Path, draft: &Path) -> io::Result<u64> {
    let old = File::open(path)?;
    // Held until the new file is in place. Whoever waits to append then opens that one.
    old.lock()?;
    let mut new = BufWriter::new(storage::private_file().write(true).truncate(true).open(draft)?);
    let (mut lines, mut line, mut kept) = (BufReader::with_capacity(1 << 16, &old), Vec::new(), 0);
    while lines.read_until(b'\n', &mut line)? > 0 {
        if !is_read(&line) {
            new.write_all(&line)?;
            kept += line.len() as u64;
        }
        line.clear();
    }
    if kept == 0 {
        drop(new);
        std::fs::remove_file(draft)?;
        std::fs::remove_file(path)?;
    } else {
        new.into_inner()?.sync_all()?;
        std::fs::rename(draft, path)?;
    }
    Ok(kept)
}
