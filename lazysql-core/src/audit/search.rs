//! Finds events, newest first. The time that it takes depends on how far back they are, not on the log's size.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::ops::ControlFlow;

use jiff::civil::Date;
use serde::Deserialize;

use super::{Event, Kind, LogFolder};
use crate::error::Result;
use crate::response::Status;
use crate::storage;

const BLOCK_BYTES: usize = 1 << 16;

/// Which events are wanted. The default takes all.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Filter {
    /// Only this status.
    pub status: Option<Status>,
    /// Only this connection.
    pub connection: Option<String>,
    /// Only the steps of this review.
    pub review: Option<String>,
    /// Only those whose SQL, purpose, client, review or payload holds this text, in any letter case.
    pub text: Option<String>,
    /// None of these steps.
    #[serde(skip)]
    pub without: Vec<Kind>,
}

impl Filter {
    fn takes(&self, event: &Event<'_>, lower_text: Option<&str>) -> bool {
        let Event { sql, original_sql, purpose, client, review_id, payload, .. } = event;
        let mut texts = [sql, original_sql, purpose, client, review_id, payload].into_iter().flatten();
        self.status.is_none_or(|status| status == event.status)
            && !self.without.contains(&event.event)
            && (self.connection.is_none() || self.connection.as_deref() == event.connection.as_deref())
            && (self.review.is_none() || self.review.as_deref() == review_id.as_deref())
            && lower_text.is_none_or(|wanted| texts.any(|text| text.to_lowercase().contains(wanted)))
    }

    /// What every wanted line holds, so that most others need no parsing.
    fn marks(&self) -> Vec<String> {
        let status = self.status.as_ref().map(crate::text::name_of);
        let values = [&status, &self.connection, &self.review].into_iter().flatten();
        values.filter_map(|value| serde_json::to_string(value).ok()).collect()
    }
}

/// Where a line lies in its day's file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Place {
    /// Its first byte. A search from here goes on with the line before it.
    pub start: u64,
    /// The byte after its last. A search from here begins with it.
    pub end: u64,
}

impl LogFolder {
    /// Streams a day's wanted events, newest first, from the byte `from` or the file's end.
    ///
    /// Returns how many of the lines that might have been wanted were damaged, as by a crash in mid-write.
    pub fn search(
        &self,
        day: Date,
        from: Option<u64>,
        filter: &Filter,
        mut visit: impl FnMut(Place, Event<'static>) -> ControlFlow<()>,
    ) -> Result<usize> {
        let path = self.path(day);
        let file = match File::open(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(0),
            file => file,
        };
        let (marks, text, mut damaged) = (filter.marks(), filter.text.as_deref().map(str::to_lowercase), 0);
        let marks: Vec<_> = marks.iter().map(memchr::memmem::Finder::new).collect();
        let written = serde_json::to_string(text.as_deref().unwrap_or_default()).unwrap_or_default();
        let written = memchr::memmem::Finder::new(&written[1..written.len() - 1]);
        let lacks_text = |line: &[u8]| text.is_some() && lacks(line, &written);
        let take = |start: u64, line: &[u8]| {
            if line.trim_ascii().is_empty() || marks.iter().any(|mark| mark.find(line).is_none()) || lacks_text(line) {
                return ControlFlow::Continue(());
            }
            match serde_json::from_slice(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line)) {
                Ok(event) if filter.takes(&event, text.as_deref()) => {
                    return visit(Place { start, end: start + line.len() as u64 }, event);
                }
                Ok(_) => {}
                Err(_) => damaged += 1,
            }
            ControlFlow::Continue(())
        };
        file.and_then(|file| lines_backwards(file, from, take))
            .map_err(|cause| storage::failure("read", &path, cause))?;
        Ok(damaged)
    }
}

/// Whether a line can't hold this lower-case text. Other letters can have an ASCII one as their lower case.
///
/// Inlined into a crate that is built for size, it would take five times as long.
#[inline(never)]
fn lacks(line: &[u8], text: &memchr::memmem::Finder<'_>) -> bool {
    line.is_ascii() && text.find(&line.to_ascii_lowercase()).is_none()
}

fn lines_backwards(
    mut file: File,
    from: Option<u64>,
    mut visit: impl FnMut(u64, &[u8]) -> ControlFlow<()>,
) -> io::Result<()> {
    let (mut start, mut unread) = (file.metadata()?.len().min(from.unwrap_or(u64::MAX)), Vec::new());
    while start > 0 {
        // Blocks double over a long line, so that it isn't copied again for each.
        let mut block = vec![0; start.min(BLOCK_BYTES.max(unread.len()) as u64) as usize];
        start -= block.len() as u64;
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(&mut block)?;
        block.append(&mut unread);
        while let Some(feed) = memchr::memrchr(b'\n', &block) {
            if visit(start + feed as u64 + 1, &block[feed + 1..]).is_break() {
                return Ok(());
            }
            block.truncate(feed);
        }
        unread = block;
    }
    let _ = visit(0, &unread);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::audit::AuditSink;

    #[tokio::test]
    async fn pages_give_each_event_once_whatever_its_length() {
        let dir = tempfile::tempdir().unwrap();
        let (log, mut random) = (LogFolder::new(dir.path()), fastrand::Rng::with_seed(7));
        let base = Event::new(Kind::Call, Status::Ok, "cli");
        let texts: Vec<_> = (0..60).map(|n| format!("{n} {}", "É".repeat(1 << random.usize(..18)))).collect();
        for sql in &texts {
            log.record(&Event { sql: Some(sql.into()), ..base.clone() }).await.unwrap();
        }
        let (day, filter) = (log.days().unwrap()[0], Filter { text: Some(" é".into()), ..Filter::default() });
        let (mut found, mut from) = (Vec::new(), None);
        while from != Some(0) {
            let damaged = log.search(day, from, &filter, |place, event| {
                found.insert(0, event.sql.unwrap().into_owned());
                from = Some(place.start);
                if found.len() % 7 == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
            assert_eq!(damaged.unwrap(), 0);
        }
        assert!(found == texts);
    }
}
