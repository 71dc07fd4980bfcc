//! Adds, changes and removes the connections in `config.toml`. These calls block, on the disk and on the keyring.

mod changes;
pub(crate) mod draft;
pub(crate) mod layout;
pub(crate) mod url;

use std::path::Path;

pub use changes::{Changes, Password};
use draft::Draft;
use lazysql_core::config::{Connection, PasswordSource, Resolver, Retention, Template};
use lazysql_core::config_edit::TomlText;
use lazysql_core::driver::{Address, Secret};
use lazysql_core::{Code, Error, Result};
use serde::Serialize;

use crate::Connections;
use crate::secrets::keyring;

/// A connection as it was saved or removed.
#[derive(Debug, Clone, Serialize)]
pub struct Saved {
    /// Its name.
    pub name: String,
    /// Where it leads, unless that depends on a variable that isn't set.
    pub target: Option<String>,
    /// What the user should know, such as where the password went.
    pub notes: Vec<String>,
}

impl Connections {
    /// Adds a connection. `changes` must have a URL.
    pub fn add(&self, name: &str, changes: &Changes) -> Result<Saved> {
        self.save(name, |draft| {
            draft.create(name)?;
            self.apply(draft, name, changes).map(Some)
        })
    }

    /// Changes a connection. A password follows it to another server or user only with [`Password::Keep`].
    ///
    /// Of a trusted catalog's connection, only the password in the keyring can be set.
    pub fn edit(&self, name: &str, changes: &Changes) -> Result<Saved> {
        let config = self.config().ok();
        let shared = config.iter().flat_map(|config| config.entries()).find(|entry| entry.name == name);
        if let Some(entry) = shared.filter(|entry| entry.catalog.is_some() && entry.problem.is_none())
            && let (Some(PasswordSource::Keyring(account)), Some(Password::Store(password))) =
                (&entry.password, &changes.password)
            && !changes.sets_keys()
        {
            keyring::set(account, password).map_err(|cause| {
                Error::new(Code::InvalidConfig, cause).help("the catalog must name a variable or a command instead")
            })?;
            let notes = vec![format!("The password of `{name}` is in the system's keyring.")];
            return Ok(Saved { name: name.to_owned(), target: Some(entry.target.to_string()), notes });
        }
        self.save(name, |draft| self.apply(draft, name, changes).map(Some))
    }

    /// The connection as it would be after these changes, for a test. Nothing is saved, and as with
    /// [`Connections::edit`], a stored password follows it to no other login.
    pub fn preview(&self, name: &str, changes: &Changes, is_new: bool) -> Result<Connection> {
        let text = self.0.file.text()?;
        let mut toml = TomlText::parse(self.path(), &text)?;
        let mut draft = Draft::new(self, &mut toml.document);
        if is_new {
            draft.create(name)?;
        }
        let mut connection = self.apply(&mut draft, name, changes)?;
        if let Some((_, password)) = draft.passwords.pop() {
            (connection.password, connection.target.password) = (None, Some(password));
        }
        connection.enabled = true;
        self.first_of(vec![connection], name)
    }

    /// Lets a connection be used, or stops that.
    pub fn set_enabled(&self, name: &str, enabled: bool) -> Result<Saved> {
        self.save(name, |draft| {
            match (draft.table(name)?, enabled) {
                (table, true) if !table.contains_key("enabled") => {}
                (table, _) => layout::set(table, "enabled", enabled),
            }
            Ok(draft.read(name).ok())
        })
    }

    /// Removes a connection, and its password from the keyring.
    pub fn remove(&self, name: &str) -> Result<Saved> {
        self.save(name, |draft| {
            draft.table(name)?;
            let removed = draft.read(name).ok();
            layout::remove(draft.document, name);
            Ok(removed)
        })
    }

    /// Sets for how long the log and the reviews are kept.
    pub fn set_retention(&self, retention: Retention) -> Result<()> {
        self.own()?;
        let set = |draft: &mut Draft<'_>| {
            let table = draft.document.entry("retention").or_insert_with(toml_edit::table).as_table_like_mut();
            let table = table.ok_or_else(|| Error::new(Code::InvalidConfig, "`retention` isn't a table"))?;
            for (key, days) in [("reads_days", retention.reads_days), ("writes_days", retention.writes_days)] {
                layout::set(table, key, days.map_or(toml_edit::Value::from("forever"), |days| i64::from(days).into()));
            }
            Ok(())
        };
        self.change(set).map(drop)
    }

    /// Whether the connection `url` could use a password, and names none.
    pub fn lacks_password(&self, url: &Secret) -> bool {
        let expanded = Template::new(url.expose()).and_then(|url| url.target(self.registry(), Path::new("")));
        let target = expanded.ok().filter(|it| it.missing_password.is_none()).and_then(|it| it.target.ok());
        target.is_some_and(|target| target.password.is_none() && matches!(target.address, Address::Tcp { .. }))
    }

    fn save(&self, name: &str, change: impl FnMut(&mut Draft<'_>) -> Result<Option<Connection>>) -> Result<Saved> {
        let (entry, mut notes) = self.change(change)?;
        let config = self.config().ok();
        let winner = config.iter().flat_map(|config| config.entries()).find(|entry| entry.name == name);
        if let Some(catalog) = winner.filter(|it| it.problem.is_none()).and_then(|it| it.catalog.as_ref()) {
            notes.push(format!("In this folder, `{name}` means the connection in {}.", catalog.display()));
        }
        let target = entry.filter(|entry| entry.problem.is_none()).map(|entry| entry.target.to_string());
        Ok(Saved { name: name.to_owned(), target, notes })
    }

    fn apply(&self, draft: &mut Draft<'_>, name: &str, changes: &Changes) -> Result<Connection> {
        let old = draft.read(name).ok().filter(Connection::has_password);
        let (mut password, table) = (changes.password.clone(), draft.table(name)?);
        let old_url = table.get("url").and_then(|url| url.as_str()).map(str::to_owned);
        // A password that is replaced or kept must leave the old URL too.
        let folder = if changes.is_from_form { self.folder() } else { Path::new("") };
        let url = match (&changes.url, &old_url) {
            (Some(url), _) => Some(url::split(url.expose(), folder, self.registry())?),
            (None, Some(url)) if password.is_some() => Some((url::split(url, self.folder(), self.registry())?.0, None)),
            _ => None,
        };
        if let Some((url, inside)) = url {
            if inside.is_some() && password.is_some() {
                return Err(Error::new(Code::InvalidArgument, "the URL holds a password, and another is given")
                    .help("give only one of them"));
            }
            password = inside.map(Password::Store).or(password);
            layout::set(table, "url", url);
        }
        let is_elsewhere = draft::PASSWORD_KEYS.iter().any(|key| table.contains_key(key));
        changes.write(table)?;
        if !matches!(password, None | Some(Password::Keep)) {
            draft.forget_password(name)?;
        }
        let new = draft.read(name)?;
        let is_moved = old.as_ref().is_some_and(|old| match (&old.problem, &new.problem) {
            (None, None) => old.target.login() != new.target.login(),
            _ => changes.url.is_some() || changes.ssh.is_some() || changes.unset.iter().any(|key| key == "ssh"),
        });
        // A new URL that names its own variable says where that goes.
        let is_restated = changes.url.is_some() && !changes.is_from_form && !is_elsewhere && new.has_password();
        let is_lost = !is_elsewhere && old.is_some() && !new.has_password();
        match (password, old) {
            (None, Some(_)) if is_moved && !is_restated => return Err(moved(name, &new)),
            (None | Some(Password::Keep), Some(old)) if is_moved || is_lost => carry_over(draft, &old, is_elsewhere)?,
            (None | Some(Password::Keep | Password::None), _) => {}
            (Some(Password::Store(password)), _) => {
                // The entry is checked with a source in place, before the keyring is touched.
                layout::set(draft.table(name)?, "password_keyring", true);
                draft.passwords.push((name.to_owned(), password));
            }
            (Some(Password::Variable(it)), _) => layout::set(draft.table(name)?, "password", format!("${{{it}}}")),
            (Some(Password::Command(line)), _) => layout::set(draft.table(name)?, "password_command", line),
            (Some(Password::Empty), _) => layout::set(draft.table(name)?, "password", ""),
        }
        draft.read(name)
    }
}

/// Binds the password of `old` to the entry's new login.
fn carry_over(draft: &mut Draft<'_>, old: &Connection, is_elsewhere: bool) -> Result<()> {
    let table = draft.table(&old.name)?;
    let password = match &old.password {
        Some(PasswordSource::Keyring(account)) => keyring::get_now(account).ok().flatten(),
        None if table.contains_key("password_for") || !is_elsewhere => old.target.password.clone(),
        _ if is_elsewhere && !table.contains_key("password_for") => return Ok(()),
        _ => None,
    };
    let password = password.ok_or_else(|| {
        Error::new(Code::InvalidConfig, "the old password can't be read").help("give it again, with --ask-password")
    })?;
    draft.forget_password(&old.name)?;
    draft.passwords.push((old.name.clone(), password));
    Ok(())
}

fn moved(name: &str, new: &Connection) -> Error {
    let login = if new.problem.is_none() { new.target.login() } else { "another login".to_owned() };
    Error::new(
        Code::InvalidArgument,
        format!("the password of `{name}` would go to {login}, which it wasn't given for"),
    )
    .help("nothing changed; give the password again, or none (--ask-password, --no-password or --keep-password)")
}
