//! Standard output as the destination of an export.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use lazysql_core::gate::Destination;
use lazysql_core::text;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

pub(crate) struct Stdout {
    is_terminal: bool,
    /// When progress was last shown. `None` where nobody would see it, or where it would mix with the rows.
    shown: Option<Instant>,
    has_progress_line: bool,
}

impl Stdout {
    pub(crate) fn new() -> Self {
        let is_terminal = io::stdout().is_terminal();
        Self {
            is_terminal,
            shown: (io::stderr().is_terminal() && !is_terminal).then(Instant::now),
            has_progress_line: false,
        }
    }

    fn show(&mut self, rows: u64, end: &str) {
        let _ = write!(io::stderr(), "\r{rows} rows{end}");
        (self.shown, self.has_progress_line) = (Some(Instant::now()), true);
    }

    /// Ends the line of progress with the final count.
    pub(crate) fn finish(mut self, rows: Option<u64>) {
        if self.has_progress_line || self.shown.is_some() && rows.is_some() {
            self.show(rows.unwrap_or(0), "\n");
        }
    }
}

impl Write for Stdout {
    /// Blocks hold whole rows, so none ends inside a character.
    fn write(&mut self, block: &[u8]) -> io::Result<usize> {
        match self.is_terminal {
            true => io::stdout().write_all(text::visible(&String::from_utf8_lossy(block)).as_bytes())?,
            false => io::stdout().write_all(block)?,
        }
        Ok(block.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}

impl Destination for Stdout {
    fn progress(&mut self, rows: u64) {
        if self.shown.is_some_and(|shown| shown.elapsed() >= PROGRESS_INTERVAL) {
            self.show(rows, "");
        }
    }
}
