//! Whole commands of the release binary.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::database::Database;
use crate::{Samples, report};

/// The binary that was built beside this benchmark, with the database as its connection `default`.
pub fn command(database: &Database, scratch: &Path) -> Command {
    let binary = std::env::current_exe().unwrap().parent().unwrap().with_file_name("lazysql");
    let mut command = Command::new(binary);
    command.env("LAZY_SQL_DATA_DIR", scratch).env("LAZY_SQL_URL", &database.url).env("LAZY_SQL_NO_OPEN", "1");
    command.stdout(Stdio::null()).stderr(Stdio::null());
    command
}

async fn time(command: &mut Command, runs: usize) -> String {
    let mut samples = Samples::default();
    for _ in 0..runs {
        assert!(samples.time(async { command.status().unwrap() }).await.success(), "{command:?}");
    }
    format!("{:.1} ms", samples.median_ms())
}

pub async fn run(database: &Database, scratch: &Path) {
    let group = format!("cli {}", database.engine);
    let commands: [(&str, &[&str], usize); 4] = [
        ("query, 1 row", &["query", "default", "SELECT * FROM events WHERE id = 7"], 21),
        ("head", &["head", "default", "events"], 21),
        ("propose", &["propose", "default", "UPDATE events SET kind = 'refund' WHERE id = 7"], 21),
        ("export 1M rows as CSV", &["query", "default", "SELECT * FROM events", "--all"], 3),
    ];
    for (what, arguments, runs) in commands {
        report(&group, what, time(command(database, scratch).args(arguments), runs).await);
    }
    if database.engine == "postgres" {
        let mut psql = Command::new("psql");
        psql.args(["-X", "--csv", &database.url, "-c", "SELECT * FROM events"]).stdout(Stdio::null());
        report(&group, "the same with psql --csv", time(&mut psql, 3).await);
    }
}
