//! Where a password is kept, when the config doesn't hold it.

use std::fmt;
use std::path::PathBuf;

use crate::driver::Target;
use crate::error::Error;

/// A password that is fetched for each new session.
#[derive(Clone, PartialEq, Eq)]
pub enum PasswordSource {
    /// The system's keyring has it, under this account.
    Keyring(String),
    /// A program prints it.
    Command {
        /// The program and its arguments.
        words: Vec<String>,
        /// Where it runs: the folder of the file that names it.
        folder: PathBuf,
    },
    /// There should be one, and this is why there isn't.
    Missing(Error),
}

impl PasswordSource {
    /// The keyring's account for a connection. It names the login, so that another host finds nothing there.
    pub fn account(name: &str, target: &Target) -> String {
        format!("{name} {}", target.login())
    }
}

/// A command's arguments may hold a token.
impl fmt::Debug for PasswordSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Keyring(_) => "Keyring",
            Self::Command { .. } => "Command",
            Self::Missing(_) => "Missing",
        })
    }
}
