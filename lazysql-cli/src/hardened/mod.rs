//! Hardened mode: the writing login is root's, and only `sudo lazysql apply` can use it.
//!
//! Root opens none of the invoking user's files. A [deputy] with that user's rights does, and nothing that it reports
//! is trusted.

mod advice;
pub(crate) mod deputy;
mod relay;
pub(crate) mod setup;
mod store;

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};

pub(crate) use advice::warnings;
use lazysql_core::audit::LogFolder;
use lazysql_core::classify::Analysis;
use lazysql_core::config::{Connection, Environment};
use lazysql_core::driver::{Address, Target};
use lazysql_core::gate::GateBuilder;
use lazysql_core::policy::{Policy, ReviewWrites, Verdict};
use lazysql_core::{Code, Error, Result};
use nix::unistd::{Uid, User};
use relay::{Ask, Relay};

use crate::app::App;

/// Root keeps a data folder here for each user, named by that user's id.
const STATE: &str = "/var/lib/lazy-sql";
/// Holds the id of a process whose environment has been replaced.
const CLEAN: &str = "CLEANED_FOR_PROCESS";
const DATA_DIR: &str = "LAZY_SQL_DATA_DIR";

/// What a command has to do with root's data folder.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    /// Nothing.
    None,
    /// It works there, once that exists.
    Uses,
    /// It creates it.
    SetsUp,
    /// It serves a command that works there.
    Deputy,
}

/// This process runs under sudo, on root's data folder.
#[derive(Clone)]
pub(crate) struct Hardened {
    user: User,
    dir: PathBuf,
    relay: Relay,
}

/// Reviews every write, whatever allow rules root's entry took over from the user's.
struct AskAlways;

impl Policy for AskAlways {
    fn judge(&self, connection: &Connection, analysis: &Analysis) -> Verdict {
        ReviewWrites.judge(connection, analysis)
    }
}

fn refusal(cause: impl Into<String>, help: impl Into<String>) -> Error {
    Error::new(Code::InvalidConfig, cause).help(help)
}

/// The user who ran sudo, if this process is root through it.
fn invoker() -> Option<User> {
    let uid = Uid::from_raw(std::env::var("SUDO_UID").ok()?.parse().ok()?);
    User::from_uid(uid).ok()?.filter(|_| Uid::effective().is_root() && !uid.is_root())
}

/// Moves `app` to root's data folder, if this command belongs there.
pub(crate) fn enter(mut app: App, part: Part) -> Result<App> {
    let Some(user) = invoker().filter(|_| part != Part::Deputy) else { return Ok(app) };
    let dir = Path::new(STATE).join(user.uid.to_string());
    if part == Part::None || part == Part::Uses && !dir.join("config.toml").exists() {
        return refuse_their_folder(&app.environment.data_dir()?, &user).map(|()| app);
    }
    if std::env::var(CLEAN) != Ok(std::process::id().to_string()) {
        return Err(start_again(
            &user,
            part,
            app.environment.data_dir.is_some().then(|| app.environment.data_dir()).transpose()?,
        ));
    }
    let theirs = app.environment.data_dir.clone().unwrap_or_else(|| user.dir.join(".lazy-sql"));
    let hardened = Hardened { relay: Relay::start(&user, &theirs)?, user, dir: dir.clone() };
    hardened.check_out_of_reach(&own_path()?)?;
    app.environment = Environment { data_dir: Some(dir), ..Environment::default() };
    app.hardened = Some(hardened);
    Ok(app)
}

/// Some sudo set-ups keep `HOME`. Root would then run the user's commands, and leave files that they can't open.
fn refuse_their_folder(dir: &Path, user: &User) -> Result<()> {
    let is_theirs = |path: &Path| path.symlink_metadata().is_ok_and(|it| it.uid() == user.uid.as_raw());
    match dir.ancestors().any(is_theirs) {
        true => Err(refusal(
            format!("root doesn't work in {}, which belongs to {}", dir.display(), user.name),
            "run this without sudo; for writes that need sudo, first run `sudo lazysql harden NAME`",
        )),
        false => Ok(()),
    }
}

/// Replaces this process with one that has none of the user's variables, so that their editor, `PATH`, SSH agent and
/// `PG*` settings count for nothing. It only returns on a failure.
fn start_again(user: &User, part: Part, their_dir: Option<PathBuf>) -> Error {
    let mut command = match own_path() {
        Ok(path) => std::process::Command::new(path),
        Err(error) => return error,
    };
    let home = User::from_uid(Uid::from_raw(0)).ok().flatten().map_or_else(|| "/".into(), |root| root.dir);
    command.args(std::env::args_os().skip(1)).env_clear().env(CLEAN, std::process::id().to_string());
    command.env("HOME", home).env("PATH", "/usr/sbin:/usr/bin:/sbin:/bin");
    command.env("USER", &user.name).env("SUDO_UID", user.uid.to_string()).envs(their_dir.map(|dir| (DATA_DIR, dir)));
    if part == Part::Uses {
        // Away from any project's catalog.
        command.current_dir("/");
    }
    refusal(format!("can't start lazysql again: {}", command.exec()), "check that root can run it")
}

/// An editor that root starts is a root shell.
pub(crate) fn refuse_editor() -> Result<()> {
    match invoker().and(std::env::var_os(CLEAN)) {
        Some(_) => Err(refusal("no editor runs under sudo", "reject it with a reason, or propose your own SQL")),
        None => Ok(()),
    }
}

fn own_path() -> Result<PathBuf> {
    std::env::current_exe().map_err(|cause| refusal(format!("can't find this program: {cause}"), "install it again"))
}

impl Hardened {
    /// Gives a gate the user's reviews, and root's own record of them.
    pub(crate) fn equip(&self, app: &App, builder: GateBuilder) -> Result<GateBuilder> {
        let log = store::BothLogs { own: LogFolder::new(&self.dir), relay: self.relay.clone() };
        let store = store::BothStores::new(self.clone(), app.connections()?);
        Ok(builder.policy(AskAlways).review_store(store).audit_sink(log).apply_prefix("sudo "))
    }

    /// Fails if the user can change or replace this file.
    fn check_out_of_reach(&self, path: &Path) -> Result<()> {
        let open: Option<PathBuf> = self.relay.ask_now(&Ask::Writable(path.to_owned()))?;
        open.map_or(Ok(()), |open| {
            let through = if open == path { String::new() } else { format!(", through {}", open.display()) };
            Err(refusal(
                format!("{} can change {}{through}, and so can an agent", self.user.name, path.display()),
                "it and every folder above it must be root's alone, as with `sudo install lazysql /usr/local/bin`",
            ))
        })
    }

    /// The same for a database file, and for the certificates and the socket's folder, which decide where a password goes.
    fn check_files_of(&self, target: &Target) -> Result<()> {
        let options = target.options.iter().filter(|(name, _)| name.starts_with("ssl")).map(|(_, it)| Path::new(it));
        let database = match &target.address {
            Address::File(path) => Some(path.as_path()),
            Address::Socket(path) => path.parent(),
            Address::Tcp { .. } => None,
        };
        database.into_iter().chain(options.filter(|it| it.is_absolute())).try_for_each(|it| self.check_out_of_reach(it))
    }
}
