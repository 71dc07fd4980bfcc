//! The name that a human types before a destructive write to a production database.

use std::sync::atomic::Ordering;

use super::Review;
use crate::config::Connection;
use crate::driver::Address;
use crate::error::{Code, Error, Result};
use crate::policy::Harm;

impl Review {
    /// The name to have the human type and to pass to [`Review::confirm`], if this is a destructive write to a `prod`
    /// connection. The gate refuses an approval without it, whoever gives that.
    ///
    /// A write is destructive if it removes rows or objects, changes every row or a column's type, changes rows and
    /// can't be undone, or can't be analysed.
    pub async fn name_to_type(&self) -> Option<String> {
        self.needs_name(&self.connection).await.then(|| self.name())
    }

    /// Takes what the human typed, and says whether it is the name. An edit must be confirmed by itself.
    pub fn confirm(&self, typed: &str) -> bool {
        let is_right = typed.trim() == self.name();
        self.is_confirmed.store(is_right, Ordering::Relaxed);
        is_right
    }

    /// Fails unless the name was typed, where the connection as it is now needs that.
    pub(crate) async fn check_confirmed(&self, current: &Connection) -> Result<()> {
        let is_needed = self.needs_name(&self.connection).await || self.needs_name(current).await;
        if !is_needed || self.is_confirmed.load(Ordering::Relaxed) {
            return Ok(());
        }
        let cause = format!("this is a destructive write to a production database, and nobody typed `{}`", self.name());
        let command = self.gate.apply_command(&self.proposal.id);
        Err(Error::new(Code::ConfirmationNeeded, cause).help(format!("nothing ran; a human does that in `{command}`")))
    }

    async fn needs_name(&self, connection: &Connection) -> bool {
        connection.is_production()
            && match self.harm() {
                Harm::None => false,
                Harm::Overwrites => self.terms().without_undo || !self.impact().await.undoable,
                Harm::Destroys | Harm::Unknown => true,
            }
    }

    /// A connection that was given as a URL goes by its database's name.
    fn name(&self) -> String {
        let target = &self.connection.target;
        let file = match &target.address {
            Address::File(path) => path.file_name().map(|name| name.to_string_lossy().into_owned()),
            _ => None,
        };
        let own = file.or_else(|| target.database.clone()).filter(|_| self.connection.name == target.to_string());
        own.unwrap_or_else(|| self.connection.name.clone())
    }
}
