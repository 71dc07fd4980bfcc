//! Windows' named pipes, by which LocalDB and local instances without TCP are reached.

use std::io;
use std::path::{Path, PathBuf};

use super::wire::Socket;

/// What stands before the name of a LocalDB instance.
pub(super) const LOCAL_DB: &str = r"(localdb)\";

/// The pipe or LocalDB instance that a server's name means. Only this machine's pipes count.
pub(super) fn named(server: &str) -> Option<PathBuf> {
    let after = |start: &str| server.get(..start.len())?.eq_ignore_ascii_case(start).then(|| &server[start.len()..]);
    match after(LOCAL_DB) {
        Some(name) => Some(format!("{LOCAL_DB}{}", name.trim_start_matches('\\')).into()),
        None => after(r"np:\\.\pipe\").or(after(r"\\.\pipe\")).map(|name| format!(r"\\.\pipe\{name}").into()),
    }
}

#[cfg(not(windows))]
pub(super) async fn open(_: &Path) -> io::Result<Box<dyn Socket>> {
    Err(io::Error::new(io::ErrorKind::Unsupported, "LocalDB and named pipes exist only on Windows"))
}

#[cfg(windows)]
pub(super) async fn open(path: &Path) -> io::Result<Box<dyn Socket>> {
    const PIPE_BUSY: i32 = 231;
    let mut pipe = path.to_string_lossy().into_owned();
    if let Some(name) = pipe.strip_prefix(LOCAL_DB) {
        local_db(&["start", name]).await?;
        // The labels are in the user's language, and the pipe's name changes at each start.
        let found = local_db(&["info", name]).await?.split_whitespace().find_map(named);
        pipe = found.ok_or_else(|| io::Error::other("SqlLocalDB shows no pipe for it"))?.display().to_string();
    }
    loop {
        match tokio::net::windows::named_pipe::ClientOptions::new().open(&pipe) {
            Err(cause) if cause.raw_os_error() == Some(PIPE_BUSY) => {
                tokio::time::sleep(std::time::Duration::from_millis(20)).await;
            }
            opened => return Ok(Box::new(opened?)),
        }
    }
}

/// Runs LocalDB's own tool, and gives what it prints.
#[cfg(windows)]
pub(super) async fn local_db(arguments: &[&str]) -> io::Result<String> {
    const NO_WINDOW: u32 = 0x0800_0000;
    let mut command = tokio::process::Command::new("SqlLocalDB.exe");
    command.args(arguments).stdin(std::process::Stdio::null()).creation_flags(NO_WINDOW).kill_on_drop(true);
    Ok(String::from_utf8_lossy(&command.output().await?.stdout).into_owned())
}
