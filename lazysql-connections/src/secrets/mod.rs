//! Fetches a password from where it is kept. Nothing is cached, so a token that expires is fetched anew.

mod command;
pub(crate) mod keyring;

use lazysql_core::config::{Connection, PasswordSource};
use lazysql_core::driver::Secret;
use lazysql_core::{Code, Error, Result};

/// The password for a new session of `connection`, if it has one.
pub(crate) async fn fetch(connection: &Connection) -> Result<Option<Secret>> {
    let name = &connection.name;
    match connection.password.as_ref().filter(|_| connection.target.password.is_none()) {
        None => Ok(connection.target.password.clone()),
        Some(PasswordSource::Missing(why)) => Err(why.clone()),
        Some(PasswordSource::Command { words, folder }) => {
            command::run(words, folder).await.map(Some).map_err(|cause| {
                Error::new(Code::ConnectionFailed, format!("the `password_command` of `{name}` {cause}"))
                    .help("the user can run it in a terminal to see why; it must print the password and ask nothing")
            })
        }
        Some(PasswordSource::Keyring(account)) => {
            let entry = account.split(' ').next().unwrap_or(name);
            let store = format!("the user must run: lazysql connection edit {entry} --ask-password");
            match keyring::get(account).await {
                Ok(Some(password)) => Ok(Some(password)),
                Ok(None) => {
                    let cause = format!("the keyring has no password for `{entry}` at {}", connection.target.login());
                    Err(Error::new(Code::InvalidConfig, cause).help(store))
                }
                Err(cause) => Err(Error::new(Code::InvalidConfig, format!("`{entry}` needs the keyring, but {cause}"))
                    .help(format!(
                        "unlock it, and pass DBUS_SESSION_BUS_ADDRESS on where there is one; or else {store}"
                    ))),
            }
        }
    }
}
