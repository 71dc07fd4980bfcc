//! The system's keyring: Secret Service, the macOS keychain or Windows' Credential Manager.
//!
//! A failure is worded to stand alone in a sentence.

use std::time::Duration;

use lazysql_core::driver::Secret;

/// Long enough for a human to unlock it.
const PATIENCE: Duration = Duration::from_secs(60);

#[cfg_attr(not(feature = "keyring"), allow(dead_code))]
enum Action {
    Get,
    Set(Secret),
    Delete,
}

pub(crate) async fn get(account: &str) -> Result<Option<Secret>, String> {
    let account = account.to_owned();
    let asked = tokio::time::timeout(PATIENCE, tokio::task::spawn_blocking(move || get_now(&account))).await;
    asked.map_err(|_| "the keyring gave no answer within a minute")?.map_err(|cause| cause.to_string())?
}

pub(crate) fn get_now(account: &str) -> Result<Option<Secret>, String> {
    act(account, Action::Get)
}

pub(crate) fn set(account: &str, password: &Secret) -> Result<(), String> {
    act(account, Action::Set(password.clone())).map(drop)
}

pub(crate) fn delete(account: &str) -> Result<(), String> {
    act(account, Action::Delete).map(drop)
}

#[cfg(feature = "keyring")]
fn act(account: &str, action: Action) -> Result<Option<Secret>, String> {
    use keyring::{Entry, Error};
    let done = Entry::new("lazysql", account).and_then(|entry| match action {
        Action::Get => entry.get_password().map(|password| Some(Secret::new(password))),
        Action::Set(password) => entry.set_password(password.expose()).map(|()| None),
        Action::Delete => entry.delete_credential().map(|()| None),
    });
    match done {
        Err(Error::NoEntry) => Ok(None),
        Err(Error::NoDefaultStore) => Err("there is no keyring here".to_owned()),
        done => done.map_err(|cause| format!("the keyring failed ({cause})")),
    }
}

#[cfg(not(feature = "keyring"))]
fn act(_: &str, _: Action) -> Result<Option<Secret>, String> {
    Err("this build has no keyring".to_owned())
}
