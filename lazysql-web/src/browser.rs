//! Opens a page in the user's browser.
//!
//! Other users can see a process's arguments, so the browser is given a private file, which redirects to the page with
//! the token in the fragment. A fragment is sent to no server.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use lazysql_core::{Code, Error, Result, storage};
use parking_lot::Mutex;
use tempfile::TempPath;

use crate::guard::Guard;

pub(crate) fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(any(windows, target_os = "macos")) {
        !is_set("SSH_CONNECTION")
    } else {
        ["DISPLAY", "WAYLAND_DISPLAY", "WSL_DISTRO_NAME"].into_iter().any(is_set)
    }
}

pub(crate) struct Launcher {
    dir: PathBuf,
    guard: Arc<Guard>,
    files: Mutex<Vec<(&'static str, TempPath)>>,
}

impl Launcher {
    pub(crate) fn new(data_dir: PathBuf, guard: Arc<Guard>) -> Self {
        Self { dir: data_dir.join("open"), guard, files: Mutex::default() }
    }

    /// The address of the page at `route`. It holds the token, so only a private file or a pipe may carry it.
    pub(crate) fn address(&self, route: &str) -> String {
        let Guard { port, token } = &*self.guard;
        format!("http://127.0.0.1:{port}/#{route}?token={token}")
    }

    /// The private file that leads to the page at `route`.
    pub(crate) fn file(&self, route: &'static str) -> Result<PathBuf> {
        let mut files = self.files.lock();
        if let Some((_, path)) = files.iter().find(|(known, path)| *known == route && path.exists()) {
            return Ok(path.to_path_buf());
        }
        let url = self.address(route);
        let write = || {
            storage::create_dir(&self.dir)?;
            let mut file = tempfile::Builder::new().prefix("lazysql-").suffix(".html").tempfile_in(&self.dir)?;
            write!(
                file,
                "<!doctype html><meta http-equiv=\"refresh\" content=\"0;url={url}\"><a href=\"{url}\">Open lazysql</a>"
            )?;
            Ok(file.into_temp_path())
        };
        let path: TempPath = write().map_err(|cause: std::io::Error| storage::failure("write in", &self.dir, cause))?;
        let shown = path.to_path_buf();
        files.push((route, path));
        Ok(shown)
    }

    pub(crate) async fn open(&self, route: &'static str) -> Result<()> {
        let file = self.file(route)?;
        let opened = tokio::task::spawn_blocking(move || webbrowser::open(&file.to_string_lossy())).await;
        opened.unwrap_or_else(|cause| Err(cause.into())).map_err(|cause| {
            Error::new(Code::InvalidConfig, format!("can't open a browser: {cause}")).help("set BROWSER to one")
        })
    }

    pub(crate) fn clear(&self) {
        self.files.lock().clear();
    }
}
