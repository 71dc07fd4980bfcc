//! One `duckdb` process. It ends at its first error, and when it is dropped; either rolls back its transaction.

use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use lazysql::driver::Access;
use lazysql::{Code, Error, Result};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::task::JoinHandle;

/// `-safe` shuts off other files, programs and extensions. `-quote` prints each value as an exact SQL literal.
const OPTIONS: [&str; 7] = ["-no-init", "-no-agent", "-batch", "-bail", "-safe", "-quote", "-header"];

pub struct Shell {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    complaint: JoinHandle<String>,
    /// What the latest script printed: its count of changes, and how many records.
    changes: Option<u64>,
    records: u64,
}

impl Shell {
    /// Waits this long for another process to let go of the file.
    pub async fn open(file: &Path, access: Access, patience: Duration) -> Result<Self> {
        let began = Instant::now();
        loop {
            let mut shell = Self::spawn(file, access)?;
            match shell.run(".changes on").await {
                Ok(()) => return Ok(shell),
                Err(error) if error.message.contains("Could not set lock") && began.elapsed() < patience => {
                    tokio::time::sleep(Duration::from_millis(50)).await;
                }
                Err(error) => return Err(Error { code: Code::ConnectionFailed, ..error }),
            }
        }
    }

    fn spawn(file: &Path, access: Access) -> Result<Self> {
        let mut command = Command::new("duckdb");
        command.args(OPTIONS).args((access == Access::Read).then_some("-readonly")).arg(file).kill_on_drop(true);
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = spawned.map_err(|cause| {
            Error::new(Code::ConnectionFailed, format!("can't start `duckdb`: {cause}"))
                .help("put DuckDB's command-line program, version 2, on PATH")
        })?;
        let (Some(input), Some(output), Some(mut errors)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(Error::new(Code::ConnectionFailed, "`duckdb` started without its pipes"));
        };
        let complaint = tokio::spawn(async move {
            let mut text = Vec::new();
            let _ = errors.read_to_end(&mut text).await;
            String::from_utf8_lossy(&text).into_owned()
        });
        Ok(Self { child, input, output: BufReader::new(output), complaint, changes: None, records: 0 })
    }

    /// Starts a script, whose output is then taken with [`Self::record`].
    pub async fn send(&mut self, script: &str) {
        (self.changes, self.records) = (None, 0);
        // If the process has ended, `record` says why.
        let _ = self.input.write_all(format!("{script}\n.print end\n").as_bytes()).await;
    }

    /// The script's next header or row. Text is always in quotes, so no value can pass for a line of the shell's own.
    pub async fn record(&mut self) -> Result<Option<String>> {
        let (mut record, mut in_quotes) = (String::new(), false);
        loop {
            let start = record.len();
            let _ = self.output.read_line(&mut record).await;
            if !record[start..].ends_with('\n') {
                return Err(self.failure().await);
            }
            in_quotes ^= record[start..].matches('\'').count() % 2 == 1;
            if let Some(counts) = record.strip_prefix("changes:") {
                self.changes = counts.split_whitespace().next().and_then(|count| count.parse().ok());
                record.clear();
            } else if !in_quotes {
                record.pop();
                let record = Some(record).filter(|record| record != "end");
                self.records += u64::from(record.is_some());
                return Ok(record);
            }
        }
    }

    /// The rows that a finished INSERT, UPDATE or DELETE matched. With RETURNING, the shell's own count is stale.
    pub fn matched(&self) -> Option<u64> {
        self.records.checked_sub(1).or(self.changes)
    }

    /// Runs a script, and ignores its rows.
    pub async fn run(&mut self, script: &str) -> Result<()> {
        self.send(script).await;
        while self.record().await?.is_some() {}
        Ok(())
    }

    /// The rows of one small query, as text.
    pub async fn texts(&mut self, script: &str) -> Result<Vec<Vec<String>>> {
        self.send(script).await;
        let mut rows = Vec::new();
        while let Some(record) = self.record().await? {
            rows.push(crate::values::cells(&record).map(crate::values::unquote).collect());
        }
        Ok(rows.into_iter().skip(1).collect())
    }

    /// Lets DuckDB fold its log into the file, and returns once the file is free.
    pub async fn close(self) {
        let Self { mut child, input, .. } = self;
        drop(input);
        let _ = child.wait().await;
    }

    /// Stops whatever runs, and returns once the file is free.
    pub async fn kill(&mut self) {
        let _ = self.child.kill().await;
    }

    async fn failure(&mut self) -> Error {
        self.kill().await;
        let complaint = (&mut self.complaint).await.unwrap_or_default();
        // The rest quotes our script, not the author's text.
        let message = complaint.split("\n\nLINE ").next().unwrap_or_default().trim();
        let is = |kind: &str, words: &str| message.starts_with(kind) && message.contains(words);
        let code = match message {
            "" => return Error::new(Code::ConnectionLost, "`duckdb` ended unexpectedly"),
            _ if is("Invalid Input Error: Cannot execute", "read-only mode") => Code::NeedsReview,
            _ if is("Parser Error", "") => Code::SyntaxError,
            _ if is("Catalog Error: Table with name", "does not exist") => Code::UnknownTable,
            _ if is("Binder Error", "Referenced column") || is("Binder Error", "not have a column") => {
                Code::UnknownColumn
            }
            _ => Code::SqlError,
        };
        Error::new(code, message)
    }
}
