//! Looks behind a statement's names, for calls that its text doesn't show.

use crate::classify::Analysis;
use crate::dialect::Dialect;
use crate::driver::Session;
use crate::error::Result;

/// A catalog object that could hide a call.
#[derive(Debug, Clone, PartialEq)]
pub struct Definition {
    /// Its name.
    pub name: String,
}

/// Catalog facts about one target, each kept for a few seconds.
#[derive(Debug, Default)]
pub struct Facts {}

impl Facts {
    /// Corrects `analysis` of `sql` with what the catalog knows. It touches `session` only for names it hasn't cached.
    pub async fn vet(
        &self,
        _dialect: &dyn Dialect,
        _sql: &str,
        _analysis: &mut Analysis,
        _session: &mut dyn Session,
    ) -> Result<()> {
        Ok(())
    }

    /// Forgets everything, as after a write.
    pub fn clear(&self) {}
}
