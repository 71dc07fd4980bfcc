//! Registers lazysql in AI tools.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::access::Access;
use super::entry::Launch;
use super::file::TextFile;
use super::host::Host;
use super::installed;
use super::ledger::Ledger;
use super::plan::{Action, Change, Mode, Settings};
use super::status::{Registration, State, entry_in};
use super::tool::{Scope, Tool};
use crate::error::{Code, Error, Result};

/// Registers, unregisters and inspects the `lazy-sql` entry of each AI tool. Its calls block on the disk.
///
/// ```
/// use lazysql_core::config_edit::{Access, Host, Launch, Mode, Platform, Registrar, Scope, State, Tool};
/// # let scratch = tempfile::tempdir().unwrap();
/// # let home = scratch.path();
/// let host = Host::new(Platform::Linux, [("HOME", home)]); // or Host::from_process()
/// let launch = Launch::new(host.own_program()?, Access::new(Some(&["shop".into()]), true, &["shop", "crm"])?);
/// let registrar = Registrar::new(host, &home.join(".lazy-sql"));
///
/// registrar.register(Tool::Cursor, &Scope::User, &launch, Mode::Write)?;
/// assert_eq!(registrar.status(Tool::Cursor, &Scope::User)?.state, State::Registered);
/// registrar.unregister(Tool::Cursor, &Scope::User, Mode::Write)?;
/// assert!(!home.join(".cursor").exists());
/// # Ok::<(), lazysql_core::Error>(())
/// ```
pub struct Registrar {
    host: Host,
    data_dir: PathBuf,
    ledger: Ledger,
}

/// How [`Registrar::attempt`] ended.
#[derive(Debug)]
pub enum Attempt {
    /// The entry is in place, or would be.
    Done {
        /// What happened to each file.
        changes: Vec<Change>,
        /// The access that the entry had before, if it allowed less.
        narrower: Option<Access>,
        /// Whatever else the user should know, a sentence or two each.
        caveats: Vec<String>,
    },
    /// The tool's file can't be edited, so the user must do it.
    ByHand {
        /// Why not.
        problem: Error,
        /// What to merge into it.
        snippet: String,
    },
}

impl Registrar {
    /// A registrar for the tools of `host`, which keeps its notes in lazysql's data folder.
    pub fn new(host: Host, data_dir: &Path) -> Self {
        Self { host, data_dir: data_dir.into(), ledger: Ledger(data_dir.join("registrations.json")) }
    }

    /// How one registration stands. A damaged file is a state, not an error.
    pub fn status(&self, tool: Tool, scope: &Scope) -> Result<Registration> {
        Registration::read(tool, scope, &self.host)
    }

    /// How every tool stands in one scope, found or not.
    pub fn survey(&self, scope: &Scope) -> Result<Vec<Registration>> {
        let tools = Tool::ALL.into_iter().filter(|tool| *scope == Scope::User || tool.has_workspaces());
        tools.map(|tool| self.status(tool, scope)).collect()
    }

    /// The tools that are found or registered in `scope`. The user's scope adds the known workspaces' registrations.
    pub fn overview(&self, scope: &Scope) -> Result<Vec<Registration>> {
        let scopes = if *scope == Scope::User { self.scopes() } else { vec![scope.clone()] };
        let mut all = scopes.iter().map(|scope| self.survey(scope)).collect::<Result<Vec<_>>>()?.concat();
        all.retain(|entry| entry.found && entry.scope == *scope || entry.state != State::NotRegistered);
        Ok(all)
    }

    /// The user's scope, and then each workspace that lazysql was registered in and that still exists.
    pub fn scopes(&self) -> Vec<Scope> {
        let mut scopes = vec![Scope::User];
        for note in self.ledger.notes() {
            if note.file.exists() && !scopes.contains(&note.scope) {
                scopes.push(note.scope);
            }
        }
        scopes
    }

    /// The copy that entries start in place of `launch`'s program, if that lies in the cache of `npx` or its like.
    pub fn lasting_copy(&self, launch: &Launch) -> Option<PathBuf> {
        installed::lasting_copy(&launch.program, &self.data_dir)
    }

    fn lasting(&self, launch: &Launch) -> Launch {
        Launch { program: self.lasting_copy(launch).unwrap_or_else(|| launch.program.clone()), ..launch.clone() }
    }

    /// The entry as text to paste into the tool's file.
    pub fn snippet(&self, tool: Tool, launch: &Launch) -> Result<String> {
        Ok(tool
            .syntax(&Scope::User)
            .show(tool.keys(&Value::Null), &self.lasting(launch).entry(tool, &self.host, None)?))
    }

    /// Adds the entry, or brings it up to date in each of the tool's files that has it.
    ///
    /// The access becomes exactly that of `launch`. Whatever else the user added to the entry stays.
    pub fn register(&self, tool: Tool, scope: &Scope, launch: &Launch, mode: Mode) -> Result<Vec<Change>> {
        // First, since a snippet needs it too.
        if let Some(copy) = self.lasting_copy(launch).filter(|_| mode == Mode::Write) {
            installed::keep(&launch.program, &copy)?;
        }
        let launch = self.lasting(launch);
        self.files(tool, scope)?.iter().map(|file| self.edit(tool, scope, file, Some(&launch), mode)).collect()
    }

    /// [`Registrar::register`], with all that a person must be told of it.
    pub fn attempt(&self, tool: Tool, scope: &Scope, launch: &Launch, mode: Mode) -> Result<Attempt> {
        let changes = match self.register(tool, scope, launch, mode) {
            Err(problem) if matches!(problem.code, Code::InvalidConfig | Code::Storage) => {
                return Ok(Attempt::ByHand { problem, snippet: self.snippet(tool, launch)? });
            }
            changes => changes?,
        };
        let narrower =
            changes.iter().filter_map(|change| change.previous.clone()).find(|old| launch.access.exceeds(old));
        let status = self.status(tool, scope)?;
        let disabled = status.problem.filter(|_| status.state == State::Disabled).map(|problem| format!("{problem}."));
        let copy = self.lasting_copy(launch).map(|copy| {
            format!("npm's cache is temporary, so it starts a copy: {}. Register again to upgrade.", copy.display())
        });
        Ok(Attempt::Done { changes, narrower, caveats: disabled.into_iter().chain(copy).collect() })
    }

    /// Takes the entry out of each of the tool's files, with whatever was added only to hold it.
    pub fn unregister(&self, tool: Tool, scope: &Scope, mode: Mode) -> Result<Vec<Change>> {
        self.files(tool, scope)?.iter().map(|file| self.edit(tool, scope, file, None, mode)).collect()
    }

    /// The files with the entry, or else the one for a new entry. A damaged file may hide an entry, so it is an error.
    fn files(&self, tool: Tool, scope: &Scope) -> Result<Vec<PathBuf>> {
        let mut candidates = tool.files(scope, &self.host)?;
        let holding =
            candidates.iter().filter_map(|file| Some(entry_in(tool, scope, file).transpose()?.map(|_| file.clone())));
        let holding = holding.collect::<Result<Vec<_>>>()?;
        candidates.truncate(1);
        Ok(if holding.is_empty() { candidates } else { holding })
    }

    fn edit(&self, tool: Tool, scope: &Scope, path: &Path, launch: Option<&Launch>, mode: Mode) -> Result<Change> {
        let plan =
            |file: &TextFile| Settings::parse(tool, scope, file)?.plan(launch, &self.host, self.ledger.scaffold(path));
        let mut last = plan(&TextFile::read(path)?)?;
        if mode == Mode::DryRun || last.change.action == Action::Unchanged {
            return Ok(last.change);
        }
        let (folders, mut backup) = (last.scaffold.folders, None);
        TextFile::update(path, |file| {
            last = plan(file)?;
            if last.needs_backup && backup.is_none() {
                backup = file.back_up()?;
            }
            Ok(last.text.clone())
        })?;
        last.scaffold.folders = folders;
        // The edit stands even where the data folder can't be written, so this is no failure.
        let _ = self.ledger.record(path, scope, launch.map(|_| &last.scaffold));
        if last.text.is_none() {
            // Only an empty folder can be removed.
            let _ = path.ancestors().skip(1).take(folders).try_for_each(std::fs::remove_dir);
        }
        Ok(Change { backup, ..last.change })
    }
}
