//! Holds SQL to a connection's `databases`.

use futures_util::FutureExt;

use super::Gate;
use super::pool::Lease;
use crate::classify::{Grammar, databases};
use crate::config::Connection;
use crate::error::Result;

impl Gate {
    /// Refuses SQL whose text names a database that the connection doesn't allow.
    pub(super) fn check_databases(&self, connection: &Connection, sql: &str) -> Result<()> {
        let Some((grammar, allowed)) = self.allowlist(connection)? else { return Ok(()) };
        let mut refusal = None;
        databases::each(grammar, sql, &mut |at, name| {
            if refusal.is_none() && !grammar.database_names().is_among(name, allowed) {
                refusal = Some(connection.refusal_of(name).at(sql, at));
            }
        });
        refusal.map_or(Ok(()), Err)
    }

    /// Refuses SQL that reaches such a database through a view or a routine.
    pub(super) async fn check_databases_behind(
        &self,
        lease: &mut Lease,
        connection: &Connection,
        sql: &str,
    ) -> Result<()> {
        let allowlist = self.allowlist(connection)?.filter(|(grammar, _)| grammar.database_names().parts.is_some());
        let Some((grammar, allowed)) = allowlist else { return Ok(()) };
        let found = lease.pool.clone().facts.database_outside(grammar, sql, allowed, lease.session()?).boxed().await?;
        found.map_or(Ok(()), |(object, database)| {
            let mut refusal = connection.refusal_of(&database);
            refusal.message = format!("behind {object}, {}", refusal.message);
            Err(refusal)
        })
    }

    fn allowlist<'a>(&'a self, connection: &'a Connection) -> Result<Option<(&'a dyn Grammar, &'a [String])>> {
        let grammar = self.0.registry.driver(&connection.target)?.dialect().grammar();
        Ok(grammar.zip(connection.allowed_databases.as_deref()))
    }
}
