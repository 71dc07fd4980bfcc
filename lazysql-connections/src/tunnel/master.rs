//! One login to an SSH server, which all connections through it share. A cancel request then needs no new login.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use lazysql_core::Result;
use lazysql_core::driver::Tunnel;
use tempfile::TempDir;
use tokio::process::{Child, ChildStdin};

use super::ssh;

/// Runs `ssh` beside a watchdog that waits for its input to close. That happens however this process ends, and takes
/// down the whole process group, with any jump host's `ssh`.
const WATCHED: &str = r#"exec 3<&0
(read -r _ <&3; rm -f "$0/s"; rmdir "$0"; kill 0) >/dev/null 2>&1 &
exec ssh "$@" </dev/null 3<&-"#;

pub(super) struct Master {
    child: Child,
    folder: TempDir,
    _leash: Option<ChildStdin>,
}

impl Master {
    /// Logs in. `None` where the user's own shared login is up, and on Windows, whose `ssh` can't share one.
    pub async fn start(tunnel: &Tunnel, timeout: Duration) -> Result<Option<Self>> {
        let unusable = |cause| ssh::failure(tunnel, &format!("ssh can't be started: {cause}"));
        if cfg!(windows) {
            return Ok(None);
        }
        let mut check = ssh::command(&["ssh"], vec!["-O".into(), "check".into()], tunnel, timeout);
        let checked = tokio::time::timeout(timeout, check.kill_on_drop(true).output()).await;
        if checked.ok().transpose().map_err(unusable)?.is_some_and(|checked| checked.status.success()) {
            return Ok(None);
        }
        // A socket's path must be short, which that of a temporary folder often isn't.
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("lazysql-ssh-").tempdir_in("/tmp").map_err(unusable)?;
        let options = vec!["-N".into(), "-M".into(), "-S".into(), folder.path().join("s").into()];
        let mut command =
            ssh::command(&["sh", "-c", WATCHED, &folder.path().to_string_lossy()], options, tunnel, timeout);
        let mut child = command.stdin(Stdio::piped()).spawn().map_err(unusable)?;
        let (said, _leash) = (ssh::listen(&mut child), child.stdin.take());
        let mut master = Self { child, folder, _leash };
        let logged_in = async {
            while !master.socket().exists() && master.child.try_wait().is_ok_and(|ended| ended.is_none()) {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
        };
        if tokio::time::timeout(timeout, logged_in).await.is_err() {
            return Err(ssh::failure(tunnel, &format!("no login within {} ms", timeout.as_millis())));
        }
        if master.is_alive() { Ok(Some(master)) } else { Err(ssh::failure(tunnel, &said.await)) }
    }

    pub fn is_alive(&mut self) -> bool {
        self.child.try_wait().is_ok_and(|ended| ended.is_none()) && self.socket().exists()
    }

    pub fn socket(&self) -> PathBuf {
        self.folder.path().join("s")
    }
}
