//! Root's end of the pipe to its [deputy](super::deputy).

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use lazysql_core::audit::Event;
use lazysql_core::review::{Claim, Outcome};
use lazysql_core::{Code, Error, Result};
use nix::unistd::User;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Room for the largest review, with every character escaped.
const MAX_REPLY_BYTES: u64 = 256 << 20;
/// The user can stop the deputy.
const PATIENCE: Duration = Duration::from_secs(20);

/// What root wants done with the user's rights. The reply is a JSON `Result` on one line.
#[derive(Serialize, Deserialize)]
pub(super) enum Ask {
    Load(String),
    Stage(String),
    Ids(Option<Timestamp>),
    Claim(String, Box<Claim>),
    Finish(String, Box<Outcome>),
    Watch,
    Log(Box<Event<'static>>),
    /// The file or the folder above it through which the user can change this path, if any.
    Writable(PathBuf),
    /// The text of the user's config.
    Config,
    /// Gives a connection this URL, and marks it as hardened.
    Harden {
        name: String,
        url: String,
    },
}

#[derive(Clone)]
pub(super) struct Relay(Arc<Mutex<Child>>);

fn broken(cause: impl std::fmt::Display) -> Error {
    Error::new(Code::Storage, format!("can't reach the user's reviews: {cause}")).help("run the command again")
}

impl Relay {
    /// The deputy ends when this process does, with its input.
    pub(super) fn start(user: &User, data_dir: &Path) -> Result<Self> {
        let mut command = Command::new(super::own_path()?);
        command.arg("deputy").env_clear().env("SUDO_UID", user.uid.to_string()).env(super::DATA_DIR, data_dir);
        let child = command.current_dir("/").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        Ok(Self(Arc::new(Mutex::new(child.map_err(broken)?))))
    }

    pub(super) fn ask_now<T: DeserializeOwned>(&self, ask: &Ask) -> Result<T> {
        let mut child = self.0.lock();
        let mut exchange = || -> io::Result<Result<T>> {
            let Child { stdin: Some(input), stdout: Some(output), .. } = &mut *child else {
                return Err(io::ErrorKind::BrokenPipe.into());
            };
            input.write_all(format!("{}\n", serde_json::to_string(ask)?).as_bytes())?;
            let mut line = String::new();
            BufReader::new(output.take(MAX_REPLY_BYTES)).read_line(&mut line)?;
            Ok(serde_json::from_str(&line)?)
        };
        exchange().map_err(broken)?
    }

    /// The exchange runs to its end even if this future is dropped, so that the next one gets its own reply.
    pub(super) async fn ask<T: DeserializeOwned + Send + 'static>(&self, ask: Ask) -> Result<T> {
        let relay = self.clone();
        let asked = tokio::time::timeout(PATIENCE, tokio::task::spawn_blocking(move || relay.ask_now(&ask)));
        asked.await.map_err(broken)?.map_err(broken)?
    }
}
