//! Runs a `password_command`. What it prints is never repeated: either stream may hold a secret.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use lazysql_core::driver::Secret;
use tokio::io::AsyncReadExt;
use tokio::process::Command;

/// Long enough for a password manager's own window.
const PATIENCE: Duration = Duration::from_secs(60);
const MOST_BYTES: usize = 64 << 10;

/// The first line that the command prints, or what went wrong, worded to follow "the command".
pub(super) async fn run(words: &[String], folder: &Path) -> Result<Secret, String> {
    let (program, arguments) = words.split_first().ok_or("is empty")?;
    let mut command = Command::new(program);
    match arguments {
        // cmd doesn't read the escapes that quotes would get. With /S it drops only the outer pair.
        #[cfg(windows)]
        [flag, line] if program == "cmd" && flag == "/C" => command.raw_arg(format!("/S /C \"{line}\"")),
        _ => command.args(arguments),
    };
    // An MCP server's own standard input and output carry the protocol.
    command.current_dir(folder).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.kill_on_drop(true).spawn().map_err(|cause| format!("can't start: {cause}"))?;
    let mut output = child.stdout.take().ok_or("has no output")?.take(MOST_BYTES as u64 + 1);
    let finish = async {
        let mut printed = Vec::new();
        output.read_to_end(&mut printed).await.map_err(|cause| format!("can't be read: {cause}"))?;
        if printed.len() > MOST_BYTES {
            return Err("printed more than 64 KiB".to_owned());
        }
        let status = child.wait().await.map_err(|cause| format!("was lost: {cause}"))?;
        if status.success() { Ok(printed) } else { Err(format!("failed ({status})")) }
    };
    let printed = tokio::time::timeout(PATIENCE, finish).await.map_err(|_| "took more than a minute")??;
    let printed = String::from_utf8(printed).map_err(|_| "printed something that isn't UTF-8")?;
    let line = printed.trim_start_matches('\u{feff}').lines().next().filter(|line| !line.is_empty());
    line.map(Secret::new).ok_or_else(|| "printed no password".to_owned())
}
