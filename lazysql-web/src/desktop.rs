//! Finds and starts the desktop app. It answers with a word on a line: `shown` or `failed`, then `closed` or `left`.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use lazysql_core::config::{DesktopApp, Environment};
use lazysql_core::config_edit::Host;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};

/// An app that has shown no window by then is ended, and the browser takes over.
const WINDOW_PATIENCE: Duration = Duration::from_secs(6);

pub(crate) struct Desktop(PathBuf);

/// A running app.
pub(crate) struct Window {
    child: Child,
    words: Lines<BufReader<ChildStdout>>,
}

/// How a review window went.
#[derive(PartialEq)]
pub(crate) enum Ending {
    /// The person closed it.
    Closed,
    /// Its page had nothing more to show.
    Left,
    /// It crashed, or was killed.
    Lost,
}

/// Who wants the console. A window that a person didn't ask for ignores what they were typing elsewhere.
#[derive(PartialEq)]
pub(crate) enum Asker {
    Person,
    Agent,
}

impl Desktop {
    /// Looks beside this program, and then where the installers put the app. Never on the `PATH`, which may lead into
    /// a folder that an agent writes to: the app is trusted with the token.
    pub(crate) fn find(environment: &Environment) -> Option<Self> {
        match &environment.desktop {
            DesktopApp::Off => None,
            DesktopApp::At(program) => Some(Self(program.clone())),
            DesktopApp::Installed => {
                let own = std::env::current_exe().and_then(std::fs::canonicalize).ok();
                let folders = own.as_deref().and_then(Path::parent).map(Path::to_owned).into_iter().chain(installed());
                let name = format!("lazysql-desktop{}", std::env::consts::EXE_SUFFIX);
                folders.map(|folder| folder.join(&name)).find(|program| program.is_file()).map(Self)
            }
        }
    }

    /// Shows the dialog at `address`, until the window is dropped or this process ends.
    pub(crate) async fn review(&self, address: &str) -> Option<Window> {
        let mut window = Window::start(Command::new(&self.0).arg("--review").stdin(Stdio::piped()).kill_on_drop(true))?;
        // Other users can see arguments, and the address holds the token.
        window.child.stdin.as_mut()?.write_all(format!("{address}\n").as_bytes()).await.ok()?;
        let said = tokio::time::timeout(WINDOW_PATIENCE, window.word()).await;
        (said.ok()?.as_deref() == Some("shown")).then_some(window)
    }

    /// Whether the console is now in view at `route`. The app starts another of this program to serve it, with the same
    /// folder and variables, so the window outlives this process and has no more access than it.
    pub(crate) async fn console(&self, route: &str, asker: Asker) -> bool {
        let Ok(engine) = Host::from_process().own_program() else { return false };
        let mut command = Command::new(&self.0);
        command.args(["--route", route, "--engine"]).arg(engine).args((asker == Asker::Agent).then_some("--unasked"));
        let Some(mut window) = Window::start(command.stdin(Stdio::null())) else { return false };
        let shown = tokio::time::timeout(WINDOW_PATIENCE, async {
            match window.word().await {
                Some(word) => word == "shown",
                // It has handed over to the window that was open already.
                None => window.child.wait().await.is_ok_and(|status| status.success()),
            }
        });
        let is_shown = shown.await.unwrap_or(false);
        if !is_shown {
            let _ = window.child.kill().await;
        }
        is_shown
    }
}

fn installed() -> Vec<PathBuf> {
    if cfg!(windows) {
        let roots = ["LOCALAPPDATA", "ProgramFiles"].into_iter().filter_map(std::env::var_os);
        roots.map(|root| Path::new(&root).join("lazysql")).collect()
    } else if cfg!(target_os = "macos") {
        let roots = [Some("/".into()), std::env::home_dir()].into_iter().flatten();
        roots.map(|root| root.join("Applications/lazysql.app/Contents/MacOS")).collect()
    } else {
        vec!["/usr/bin".into()]
    }
}

impl Window {
    fn start(command: &mut Command) -> Option<Self> {
        // This process's own streams may be an MCP client's.
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
        Some(Self { words: BufReader::new(child.stdout.take()?).lines(), child })
    }

    /// The next of the app's words, among whatever its libraries print.
    async fn word(&mut self) -> Option<String> {
        loop {
            let line = self.words.next_line().await.ok()??;
            if ["shown", "closed", "left", "failed"].contains(&line.as_str()) {
                return Some(line);
            }
        }
    }

    pub(crate) async fn ending(&mut self) -> Ending {
        match self.word().await.as_deref() {
            Some("closed") => Ending::Closed,
            Some("left") => Ending::Left,
            _ => Ending::Lost,
        }
    }
}
