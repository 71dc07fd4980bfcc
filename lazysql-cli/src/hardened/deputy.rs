//! A child of root that takes on the invoking user's rights, and touches that user's files in root's place.
//!
//! So a link can lead to nothing that the user couldn't open, and every new file is the user's. It gives up root
//! without starting another program, which keeps the user from tracing it, and it has no terminal.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use lazysql_core::audit::{AuditSink, LogFolder};
use lazysql_core::config::ConfigFile;
use lazysql_core::config_edit::{TextFile, TomlText};
use lazysql_core::review::{Hold, ReviewFolder, ReviewStore};
use lazysql_core::{Code, Error, Result};
use nix::unistd::{self, AccessFlags, Uid, User};
use serde_json::{Value as Json, json};

use super::refusal;
use super::relay::Ask;
use crate::app::App;
use crate::output::Exit;

const STICKY: u32 = 0o1000;

struct Deputy {
    dir: PathBuf,
    reviews: ReviewFolder,
    config: ConfigFile,
    holds: HashMap<String, Hold>,
}

pub(crate) async fn run(app: &App) -> Result<Exit> {
    let user =
        super::invoker().ok_or_else(|| refusal("lazysql runs this by itself, under sudo", "see `lazysql --help`"))?;
    become_user(&user)
        .map_err(|cause| refusal(format!("can't become {}: {cause}", user.name), "check that account"))?;
    let (dir, config) = (app.environment.data_dir()?, ConfigFile::new(app.environment.clone(), app.registry.clone())?);
    let mut deputy = Deputy { reviews: ReviewFolder::new(&dir), dir, config, holds: HashMap::new() };
    for ask in std::io::stdin().lines().map_while(|line| serde_json::from_str(&line.ok()?).ok()) {
        app.output.print_json(&deputy.answer(ask).await);
    }
    Ok(Exit::Done)
}

fn become_user(user: &User) -> nix::Result<()> {
    unistd::setsid()?;
    // Apple's systems look a user's further groups up by themselves.
    #[cfg(not(target_vendor = "apple"))]
    unistd::initgroups(&std::ffi::CString::new(&*user.name).map_err(|_| nix::Error::EINVAL)?, user.gid)?;
    unistd::setgid(user.gid)?;
    unistd::setuid(user.uid)
}

impl Deputy {
    async fn answer(&mut self, ask: Ask) -> Result<Json> {
        if let Ask::Load(id) | Ask::Stage(id) | Ask::Claim(id, _) | Ask::Finish(id, _) = &ask {
            self.check_plain(id)?;
        }
        Ok(match ask {
            Ask::Load(id) => self.reviews.load(&id).await.map(|it| json!((it.proposal, it.claim, it.outcome)))?,
            Ask::Stage(id) => json!(self.reviews.stage(&id).await?),
            Ask::Ids(since) => json!(self.reviews.ids(since).await?),
            Ask::Claim(id, claim) => {
                let hold = self.reviews.claim(&id, &claim).await?;
                json!(hold.map(|hold| self.holds.insert(id, hold)).is_some())
            }
            Ask::Finish(id, outcome) => {
                let is_first = self.reviews.finish(&id, &outcome).await;
                self.holds.remove(&id);
                json!(is_first?)
            }
            Ask::Watch => json!(self.holds.insert(String::new(), self.reviews.watch().await?).is_none()),
            Ask::Log(event) => LogFolder::new(&self.dir).record(&event).await.map(|()| Json::Null)?,
            Ask::Writable(path) => json!(writable(&path).map(|path| path.to_string_lossy().into_owned())),
            Ask::Config => json!(self.config.text()?),
            Ask::Harden { name, url } => self.harden(&name, &url).map(|()| Json::Null)?,
        })
    }

    /// lazysql makes only folders and plain files. A link or a pipe among them is someone else's work.
    fn check_plain(&self, id: &str) -> Result<()> {
        let (reviews, review) = (self.dir.join("reviews"), self.dir.join("reviews").join(id));
        let files = std::fs::read_dir(&review).into_iter().flatten().flatten().map(|entry| entry.path());
        let is_odd = |path: &PathBuf| path.symlink_metadata().is_ok_and(|it| !it.is_file() && !it.is_dir());
        [reviews, review.clone()].into_iter().chain(files).find(is_odd).map_or(Ok(()), |odd| {
            Err(Error::new(Code::Storage, format!("{} is a link or a special file", odd.display()))
                .help("nothing ran; remove it, and ask for the write again"))
        })
    }

    fn harden(&self, name: &str, url: &str) -> Result<()> {
        let edit = |file: &TextFile| {
            let mut toml = TomlText::parse(file.path(), file.text().unwrap_or_default())?;
            let entry = toml.document.get_mut("db").and_then(|db| db.get_mut(name)?.as_table_like_mut());
            let entry =
                entry.ok_or_else(|| refusal(format!("there is no connection `{name}`"), "see `lazysql list`"))?;
            for key in ["password", "password_for", "password_keyring", "password_command", "role"] {
                entry.remove(key);
            }
            entry.insert("url", toml_edit::value(url));
            entry.insert("hardened", toml_edit::value(true));
            Ok(Some(toml.text()))
        };
        TextFile::update(self.config.path(), edit).map(drop)
    }
}

/// The file itself or a folder above it that this process's user can write, or could make so.
pub(super) fn writable(path: &Path) -> Option<PathBuf> {
    let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let is_open = |step: &&Path| {
        let Ok(metadata) = step.symlink_metadata() else { return false };
        // In a sticky folder others' files are safe, but a journal can be put beside one.
        let is_guarded = metadata.is_dir() && metadata.mode() & STICKY != 0 && Some(*step) != real.parent();
        metadata.uid() == Uid::current().as_raw() || !is_guarded && unistd::access(*step, AccessFlags::W_OK).is_ok()
    };
    real.ancestors().chain(path.ancestors()).find(is_open).map(Path::to_owned)
}
