//! The keys that say where a connection leads, and with which password.

use toml_edit::{Item, Key, TableLike};

use super::{File, FileKind, is_name};
use crate::config::databases::is_database;
use crate::config::{Connection, Databases, PasswordSource, Template};
use crate::driver::{Address, Secret, Target};
use crate::error::{Code, Error, Result};

impl File<'_> {
    /// The entry with its `url` and `ssh`.
    pub(super) fn located(&self, name: &Key, table: &dyn TableLike) -> Result<Connection> {
        let mut connection = Connection::to(name.get().to_owned(), Target::new("", Address::File("".into())));
        connection.is_configured = true;
        connection.catalog = (self.kind == FileKind::Catalog).then(|| self.path.to_owned());
        let Some(url) = self.text(table, "url")? else {
            let error = self.error(name.span(), &format!("`{}` has no `url`", name.get()));
            let error = error.help("add one, such as url = 'postgres://user@host/database'");
            return match self.kind {
                FileKind::Private => Err(error),
                FileKind::Catalog => Ok(Connection { problem: Some(error), ..connection }),
            };
        };
        let (at_url, at_ssh) = (|cause| self.at(table, "url", cause), |cause| self.at(table, "ssh", cause));
        let expanded = Template::new(url).and_then(|url| url.target(self.registry, self.folder())).map_err(at_url)?;
        if expanded.holds_password {
            self.may_hold_password(table, "url")?;
        }
        (connection.url, connection.folder) = (Secret::new(url), self.folder().to_owned());
        connection.password = expanded.missing_password.map(at_url).map(PasswordSource::Missing);
        match expanded.target {
            Ok(target) => connection.target = target,
            Err(cause) => connection.problem = Some(at_url(cause)),
        }
        match self.text(table, "ssh")?.map(Template::new).transpose().map_err(at_ssh)?.map(|ssh| ssh.text()) {
            Some(Ok(_))
                if connection.problem.is_none() && !matches!(connection.target.address, Address::Tcp { .. }) =>
            {
                let cause =
                    Error::new(Code::InvalidConfig, "a tunnel leads to a host and port, not to a file or socket");
                return Err(at_ssh(
                    cause.help("put the host in the URL as the SSH server knows it, such as localhost"),
                ));
            }
            Some(Ok(ssh)) => connection.target.tunnel = Some(ssh.parse().map_err(at_ssh)?),
            Some(Err(unset)) => connection.problem = Some(at_ssh(unset)),
            None => {}
        }
        Ok(connection)
    }

    pub(super) fn password(&self, table: &dyn TableLike, connection: &mut Connection) -> Result<()> {
        let command = |item: &Item| match item.as_str().filter(|line| !line.trim().is_empty()) {
            Some(line) => {
                Some(if cfg!(windows) { ["cmd", "/C", line] } else { ["sh", "-c", line] }.map(Into::into).into())
            }
            None => strings(item),
        };
        let command = self.get(table, "password_command", "a shell command in quotes, or a list of words", command)?;
        let in_keyring = self.get(table, "password_keyring", "true or false", Item::as_bool)? == Some(true);
        let password = self.text(table, "password")?;
        let given = [
            ("password", password.is_some()),
            ("password_keyring", in_keyring),
            ("password_command", command.is_some()),
        ];
        let is_in_url = connection.has_password() && !connection.url.expose().starts_with("${");
        if let Some((key, _)) = given.iter().filter(|(_, is_given)| *is_given).nth(usize::from(!is_in_url)) {
            let cause = Error::new(Code::InvalidConfig, format!("`{key}` is a second source of the password"));
            return Err(self.at(table, key, cause.help("keep one: in `url`, `password`, the keyring or a command")));
        }
        let source = if let Some(password) = password {
            let password = Template::new(password).map_err(|cause| self.at(table, "password", cause))?;
            if password.has_text() {
                self.may_hold_password(table, "password")?;
            }
            password.text().map_err(|unset| PasswordSource::Missing(self.at(table, "password", unset)))
        } else if let Some(words) = command {
            Err(PasswordSource::Command { words, folder: self.folder().to_owned() })
        } else if in_keyring {
            Err(PasswordSource::Keyring(PasswordSource::account(&connection.name, &connection.target)))
        } else {
            return Ok(());
        };
        (connection.target.password, connection.password) = (source.clone().ok().map(Secret::new), source.err());
        if self.text(table, "password_for")?.is_some_and(|login| login != connection.target.login()) {
            let cause = format!("the password was stored for another login than {}", connection.target.login());
            let help = format!("the user must run: lazysql connection edit {} --ask-password", connection.name);
            let moved = self.at(table, "password_for", Error::new(Code::InvalidConfig, cause).help(help));
            (connection.target.password, connection.password) = (None, Some(PasswordSource::Missing(moved)));
        }
        Ok(())
    }

    fn may_hold_password(&self, table: &dyn TableLike, key: &str) -> Result<()> {
        if self.kind == FileKind::Private {
            return Ok(());
        }
        let cause = Error::new(Code::InvalidConfig, format!("`{key}` holds a password, and a catalog is shared"));
        Err(self.at(table, key, cause.help("use ${VARIABLE}, `password_keyring = true` or `password_command` instead")))
    }

    pub(super) fn databases(&self, table: &dyn TableLike, connection: &mut Connection) -> Result<()> {
        let databases = |item: &Item| match strings(item) {
            None => (item.as_str() == Some("*")).then_some(Databases::Any),
            Some(names) => names.iter().all(|it| is_database(it) && it != "*").then_some(Databases::Listed(names)),
        };
        let expected = "'*', or a list of names such as ['sales', 'stock']";
        connection.databases = self.get(table, "databases", expected, databases)?.unwrap_or_default();
        if let Databases::Listed(listed) = &connection.databases {
            connection.allowed_databases = Some(listed.clone());
        }
        let allowed =
            |name: &&str| connection.allowed_databases.as_ref().is_none_or(|it| it.iter().any(|it| it == name));
        let alias = |(alias, item): (&str, &Item)| {
            let database = item.as_str().filter(|name| is_name(alias) && is_database(name)).filter(allowed)?;
            Some((alias.to_owned(), database.to_owned()))
        };
        let expected = "names for allowed databases, such as { shop = 'shop_eu_2' }";
        let aliases = self.get(table, "aliases", expected, |item| item.as_table_like()?.iter().map(alias).collect())?;
        connection.aliases = aliases.unwrap_or_default();
        let is_file = connection.problem.is_none() && matches!(connection.target.address, Address::File(_));
        match ["databases", "aliases"].into_iter().find(|key| is_file && table.contains_key(key)) {
            Some(key) => {
                let cause = Error::new(Code::InvalidConfig, format!("a file is one database, and has no `{key}`"));
                Err(self.at(table, key, cause.help("remove it")))
            }
            None => Ok(()),
        }
    }
}

fn strings(item: &Item) -> Option<Vec<String>> {
    let strings: Option<Vec<_>> = item.as_array()?.iter().map(|value| value.as_str().map(str::to_owned)).collect();
    strings.filter(|strings| !strings.is_empty())
}
