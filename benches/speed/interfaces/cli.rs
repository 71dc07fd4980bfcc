//! Whole commands of the release binary.

use std::io::Write;
use std::process::{Command, Stdio};

use super::Ask;
use crate::home::Home;

/// The binary in `LAZY_SQL_BENCH_BINARY`, or else the one that was built beside this benchmark.
pub fn command(home: &Home) -> Command {
    let beside = || std::env::current_exe().unwrap().parent().unwrap().with_file_name("lazysql").into();
    let mut command = Command::new(std::env::var_os("LAZY_SQL_BENCH_BINARY").unwrap_or_else(beside));
    command.env("LAZY_SQL_DATA_DIR", home.path()).env("LAZY_SQL_NO_OPEN", "1").current_dir(home.path());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    command
}

/// Runs a command to its end, and gives what it printed.
pub fn run(home: &Home, arguments: &[&str], input: &str) -> String {
    let mut child = command(home).args(arguments).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap()
}

pub(super) fn ask(home: &Home, ask: Ask) -> Option<String> {
    let plain = |arguments: &[&str]| run(home, arguments, "");
    Some(match ask {
        Ask::Read(sql, None) => run(home, &["query", "db"], &sql),
        Ask::Read(sql, Some(rows)) => run(home, &["query", "db", "--max-rows", &rows.to_string()], &sql),
        Ask::Head(table) => plain(&["head", "db", table]),
        Ask::Explain(sql) => run(home, &["explain", "db"], &sql),
        Ask::Export(sql) => run(home, &["query", "db", "--all"], &sql),
        Ask::Map => plain(&["schema", "db"]),
        Ask::Search(words) => plain(&["schema", "db", "--filter", words]),
        Ask::Describe(name) => plain(&["schema", "db", &name]),
        Ask::Catalog => plain(&["schema", "db", "--json"]),
        Ask::Propose(sql) => run(home, &["propose", "db", "--json"], &sql),
        Ask::Preview(id) => plain(&["proposal", "show", &id, "--json"]),
        // It asks a human at a terminal.
        Ask::Apply(_) => return None,
        Ask::Undo(id) => plain(&["undo", &id, "--json"]),
        Ask::Reviews => plain(&["proposal", "list"]),
        Ask::PendingReviews => plain(&["proposal", "list", "--pending"]),
        Ask::Log => plain(&["log"]),
        Ask::LogOfReview(id) => plain(&["log", "--review", id]),
        Ask::LogWithText(text) => plain(&["log", "--text", text]),
        Ask::Connections => plain(&["list"]),
    })
}
