//! The `lazysql` process that serves the console. It ends when its input closes, so it can't outlive the app.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde::Deserialize;
use tauri::Url;

use crate::{Result, window};

pub(crate) struct Engine {
    child: Child,
    pub(crate) address: Url,
    /// Tells this console from the user's usual one, if it has other connections or less access.
    pub(crate) instance: Option<String>,
}

#[derive(Deserialize)]
struct Greeting {
    address: String,
    instance: Option<String>,
}

impl Engine {
    pub(crate) fn start(program: &Path) -> Result<Self> {
        let mut command = Command::new(program);
        command.args(["ui", "--for-app"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
        let mut child = command
            .spawn()
            .map_err(|cause| format!("Can't start {}: {cause}. Install the app again.", program.display()))?;
        let mut line = String::new();
        BufReader::new(child.stdout.take().ok_or("no pipe")?).read_line(&mut line)?;
        let Ok(Greeting { address, instance }) = serde_json::from_str(&line) else {
            drop(child.stdin.take());
            return Err(last_words(child).into());
        };
        Ok(Self { address: window::address(&address)?, instance, child })
    }

    /// Waits for it to end, which is a fault while the app runs, and says why it did.
    pub(crate) fn wait(self) -> String {
        last_words(self.child)
    }
}

#[cfg(windows)]
const CREATE_NO_WINDOW: u32 = 0x0800_0000;

fn last_words(mut child: Child) -> String {
    let mut said = String::new();
    let _ = child.stderr.take().map(|mut pipe| pipe.read_to_string(&mut said));
    let status = child.wait().map_or_else(|cause| cause.to_string(), |status| status.to_string());
    // Before those come the warnings of its whole life.
    let mut last: Vec<_> = said.lines().rev().take(8).collect();
    last.reverse();
    format!("The lazysql behind this window has ended ({status}).\n\n{}", last.join("\n"))
}
