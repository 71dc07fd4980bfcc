//! Times lazysql through each interface, beside the bare drivers. `scripts/bench` runs it.
//!
//! An argument keeps only the groups whose name contains it: `classify`, `lint`, `library`, `mcp`, `cli` or `undo`.
//! `mssql` runs only when it is named, since it needs a server of your own.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod classify;
mod cli;
mod database;
mod library;
mod lint;
mod mcp;
mod mssql;
mod undo;

use std::time::{Duration, Instant};

/// Collects timings, and gives their median.
#[derive(Default)]
struct Samples(Vec<Duration>);

impl Samples {
    async fn time<T>(&mut self, work: impl Future<Output = T>) -> T {
        let began = Instant::now();
        let done = work.await;
        self.0.push(began.elapsed());
        done
    }

    /// Its median, and what that adds to the bare driver's.
    fn beside(self, bare: Self) -> String {
        let (gated, bare) = (self.median_ms(), bare.median_ms());
        format!("{gated:.3} ms (bare driver {bare:.3}, {:+.3})", gated - bare)
    }

    fn median_ms(mut self) -> f64 {
        self.0.sort();
        self.0[self.0.len() / 2].as_secs_f64() * 1000.0
    }
}

fn report(group: &str, what: &str, figure: impl std::fmt::Display) {
    println!("{group:<18} {what:<28} {figure}");
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let wants = |group: &str| group.contains(&filter);
    if wants("classify") {
        classify::run().await;
    }
    if filter == "mssql" {
        return mssql::run().await;
    }
    if wants("lint") {
        lint::run().await;
    }
    if !["library", "mcp", "cli", "undo"].into_iter().any(wants) {
        return;
    }
    let scratch = tempfile::tempdir().unwrap();
    for mut database in database::Database::all(scratch.path()).await {
        if wants("library") {
            library::run(&mut database, scratch.path()).await;
        }
        if wants("mcp") {
            mcp::run(&database, scratch.path()).await;
        }
        if wants("cli") {
            cli::run(&database, scratch.path()).await;
        }
        if wants("undo") {
            undo::run(&mut database, scratch.path()).await;
        }
    }
}
