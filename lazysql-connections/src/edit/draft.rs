//! One change to `config.toml`: made in full, checked as the gate would read it, and only then written.

use std::collections::BTreeSet;
use std::path::Path;

use lazysql_core::config::{self, Connection, FileKind, PasswordSource, Resolver, Template};
use lazysql_core::config_edit::{TextFile, TomlText};
use lazysql_core::driver::Secret;
use lazysql_core::{Code, Error, Result, text};
use toml_edit::{DocumentMut, TableLike};

use super::layout;
use crate::Connections;
use crate::secrets::keyring;

pub(crate) const PASSWORD_KEYS: [&str; 4] = ["password", "password_for", "password_keyring", "password_command"];

pub(crate) struct Draft<'a> {
    connections: &'a Connections,
    pub document: &'a mut DocumentMut,
    /// The passwords to store, once everything else is known to be right.
    pub passwords: Vec<(String, Secret)>,
    /// What the user should know.
    pub notes: Vec<String>,
}

impl Connections {
    /// Runs `change`, again if someone else writes meanwhile. Returns its result and the notes.
    pub(crate) fn change<T>(&self, mut change: impl FnMut(&mut Draft<'_>) -> Result<T>) -> Result<(T, Vec<String>)> {
        // No password goes into a file that others can read.
        self.0.file.text()?;
        let (mut outcome, mut stale) = (None, Vec::new());
        TextFile::update(self.path(), |file| {
            let old = file.text().unwrap_or_default();
            let mut toml = TomlText::parse(self.path(), old)?;
            let mut draft = Draft::new(self, &mut toml.document);
            let (accounts, _) = draft.accounts();
            let result = change(&mut draft)?;
            // A file that was wrong elsewhere can still be mended, an entry at a time.
            let parse = |text: &str| config::parse(self.path(), text, FileKind::Private, self.registry());
            if let (Err(cause), Ok(_)) = (parse(&draft.document.to_string()), parse(old)) {
                return Err(self.without_place(cause));
            }
            draft.store_passwords()?;
            let (kept, unknown) = draft.accounts();
            let is_unknown = |account: &&String| account.split(' ').next().is_some_and(|name| unknown.contains(name));
            stale = accounts.difference(&kept).filter(|account| !is_unknown(account)).cloned().collect();
            outcome = Some((result, draft.notes));
            Ok(Some(toml.text()).filter(|text| file.text().is_some() || !text.is_empty()))
        })?;
        let (result, mut notes) = outcome.ok_or_else(|| Error::new(Code::Storage, "the change didn't run"))?;
        for account in stale {
            let kept = keyring::delete(&account).err();
            notes.extend(kept.map(|cause| format!("The old password for {account} couldn't be deleted: {cause}.")));
        }
        Ok((result, notes))
    }

    /// Reads one entry by itself.
    pub(crate) fn read_entry(&self, name: &str, table: &dyn TableLike) -> Result<Connection> {
        let mut alone = DocumentMut::new();
        layout::append(&mut alone, name);
        for (key, item) in table.iter().filter_map(|(key, item)| Some((key, item.clone().into_value().ok()?))) {
            alone["db"][name][key] = item.decorated(" ", "").into();
        }
        let parsed = config::parse(self.path(), &alone.to_string(), FileKind::Private, self.registry());
        let mut entry = parsed.map_err(|cause| self.without_place(cause))?.remove(0);
        entry.problem = entry.problem.map(|problem| self.without_place(problem));
        Ok(entry)
    }

    /// The line of a text that was never written helps nobody.
    fn without_place(&self, error: Error) -> Error {
        let placed = error.message.strip_prefix(&*self.path().to_string_lossy()).and_then(|it| it.split_once(": "));
        Error { message: placed.map_or(error.message.as_str(), |(_, cause)| cause).to_owned(), ..error }
    }

    pub(crate) fn folder(&self) -> &Path {
        self.path().parent().unwrap_or(self.path())
    }
}

impl<'a> Draft<'a> {
    pub fn new(connections: &'a Connections, document: &'a mut DocumentMut) -> Self {
        Self { connections, document, passwords: Vec::new(), notes: Vec::new() }
    }

    pub fn has(&self, name: &str) -> bool {
        layout::entry(self.document, name).is_some()
    }

    pub fn table(&mut self, name: &str) -> Result<&mut dyn TableLike> {
        if !self.has(name) {
            return Err(self.unknown(name));
        }
        layout::entry_mut(self.document, name).ok_or_else(wrong_name)
    }

    pub fn read(&self, name: &str) -> Result<Connection> {
        self.connections.read_entry(name, layout::entry(self.document, name).ok_or_else(|| self.unknown(name))?)
    }

    pub fn create(&mut self, name: &str) -> Result<&mut dyn TableLike> {
        if !config::is_name(name) {
            return Err(wrong_name());
        }
        if self.has(name) {
            return Err(Error::new(Code::InvalidArgument, format!("there is a connection `{name}` already"))
                .help(format!("choose another name, or change it with `lazysql connection edit {name}`")));
        }
        layout::append(self.document, name);
        self.table(name)
    }

    pub fn forget_password(&mut self, name: &str) -> Result<()> {
        let table = self.table(name)?;
        PASSWORD_KEYS.iter().for_each(|key| layout::unset(table, key));
        Ok(())
    }

    fn unknown(&self, name: &str) -> Error {
        if !config::is_name(name) {
            return wrong_name();
        }
        let config = self.connections.config().ok();
        let mut entries = config.iter().flat_map(|config| config.entries());
        if let Some(catalog) = entries.find(|entry| entry.name == name).and_then(|entry| entry.catalog.as_ref()) {
            return Error::new(Code::UnknownConnection, format!("`{name}` is the project's connection, not your own"))
                .help(format!("change it in {}, and run `lazysql trust` again", catalog.display()));
        }
        let cause = format!("there is no connection `{name}` in {}", self.connections.path().display());
        let nearest = text::nearest(name, layout::entries(self.document).map(|(name, _)| name), 1);
        let help = nearest.first().map_or("see `lazysql list`".to_owned(), |it| format!("did you mean {it}?"));
        Error::new(Code::UnknownConnection, cause).help(help)
    }

    /// Each password goes to the keyring, or else into the file. Either way it is bound to its login.
    fn store_passwords(&mut self) -> Result<()> {
        let mut logins = Vec::new();
        for (name, password) in std::mem::take(&mut self.passwords) {
            let entry = self.read(&name)?;
            entry.problem.map_or(Ok(()), |unset| Err(unset.help("set it: a password is stored for one login only")))?;
            logins.push((name, entry.target, password));
        }
        for (name, target, password) in logins {
            let stored = keyring::set(&PasswordSource::account(&name, &target), &password);
            let (path, table) = (self.connections.path(), self.table(&name)?);
            let note = match stored {
                Ok(()) => {
                    layout::set(table, "password_keyring", true);
                    format!("The password of `{name}` is in the system's keyring.")
                }
                Err(cause) => {
                    layout::unset(table, "password_keyring");
                    layout::set(table, "password", Template::escape(password.expose()));
                    layout::set(table, "password_for", target.login());
                    format!("The password of `{name}` is in {}, which only you can read: {cause}.", path.display())
                }
            };
            self.notes.push(note);
        }
        Ok(())
    }

    /// The keyring's accounts that the entries use, and the names of the entries whose account can't be told.
    fn accounts(&self) -> (BTreeSet<String>, BTreeSet<String>) {
        let (mut accounts, mut unknown) = (BTreeSet::new(), BTreeSet::new());
        for (name, table) in layout::entries(self.document).filter(|(_, table)| table.contains_key("password_keyring"))
        {
            match self.connections.read_entry(name, table) {
                Ok(Connection { problem: None, password: Some(PasswordSource::Keyring(it)), .. }) => {
                    accounts.insert(it)
                }
                _ => unknown.insert(name.to_owned()),
            };
        }
        (accounts, unknown)
    }
}

/// It may be a URL in the wrong place, so it isn't repeated.
pub(crate) fn wrong_name() -> Error {
    Error::new(Code::InvalidArgument, "that can't be a connection's name")
        .help("use letters, digits, `_`, `-` and `.`; the name comes before the URL")
}
