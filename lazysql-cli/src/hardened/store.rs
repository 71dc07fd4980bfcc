//! The user's reviews as root sees them. A review that root has decided is in root's own store, which then counts.

use std::collections::HashMap;

use async_trait::async_trait;
use jiff::Timestamp;
use lazysql_connections::Connections;
use lazysql_core::audit::{AuditSink, Event, Kind, LogFolder};
use lazysql_core::config::{Connection, Limits};
use lazysql_core::review::{Claim, Hold, Outcome, Proposal, Record, ReviewFolder, ReviewStore, Stage, Verb};
use lazysql_core::undo::UndoData;
use lazysql_core::{Code, Error, Result};
use parking_lot::Mutex;

use super::Hardened;
use super::relay::{Ask, Relay};

pub(super) struct BothStores {
    own: ReviewFolder,
    hardened: Hardened,
    connections: Connections,
    /// Each request as it was first read. The user's file may change afterwards.
    taken: Mutex<HashMap<String, Proposal>>,
}

/// `None` if root's store has no such review.
fn known<T>(found: Result<T>) -> Result<Option<T>> {
    match found {
        Err(error) if error.code == Code::UnknownReview => Ok(None),
        found => found.map(Some),
    }
}

impl BothStores {
    pub(super) fn new(hardened: Hardened, connections: Connections) -> Self {
        Self { own: ReviewFolder::new(&hardened.dir), hardened, connections, taken: Mutex::default() }
    }

    /// Root's connection of the name that was asked for.
    fn connection(&self, asked: &Proposal) -> Result<Connection> {
        let connection = self.connections.own()?.select(Some(&asked.connection), false, self.connections.registry());
        let connection = connection.map_err(|cause| match cause.code {
            Code::UnknownConnection => Error::new(cause.code, "that review is not for a hardened connection")
                .help("apply it without sudo, or have it asked for again by the hardened connection's name"),
            _ => cause,
        })?;
        self.hardened.check_files_of(&connection.target).map(|()| connection)
    }

    /// Keeps only what the requester may choose. Every field is named, so that a new one can't slip through.
    fn adopt(&self, id: &str, asked: Proposal) -> Result<Proposal> {
        let connection = self.connection(&asked)?;
        let (target, theirs) = (connection.target.without_secret(), &asked.target);
        let is_same =
            (&theirs.driver, &theirs.address, &theirs.database) == (&target.driver, &target.address, &target.database);
        let elsewhere = (!is_same).then(|| format!("The requester read {theirs}, but this runs on the target above."));
        Ok(Proposal {
            id: id.to_owned(),
            created: asked.created,
            expires: asked.expires,
            attended: asked.attended,
            source: asked.source,
            client: asked.client,
            process: None,
            folder: None,
            configured: true,
            hardened: false,
            target,
            needs_secret: false,
            log_results: connection.log_results,
            terse_errors: connection.terse_errors || asked.terse_errors,
            limits: Limits {
                max_rows: Some(connection.limits.rows(asked.limits.max_rows).max(1)),
                ..connection.limits
            },
            environment: connection.environment,
            connection: connection.name,
            sql: asked.sql,
            params: asked.params,
            purpose: asked.purpose,
            statements: Vec::new(),
            cautions: elsewhere.into_iter().collect(),
            undoes: None,
        })
    }
}

#[async_trait]
impl ReviewStore for BothStores {
    async fn create(&self, proposal: &Proposal) -> Result<Hold> {
        self.own.create(proposal).await
    }

    async fn claim(&self, id: &str, claim: &Claim) -> Result<Option<Hold>> {
        if known(self.own.stage(id).await)?.is_none() {
            let proposal = self.load(id).await?.proposal;
            // The preview was read with the writing login, which may see more than the user's.
            let mut theirs = claim.clone();
            if let Verb::Approve { impact, .. } = &mut theirs.verb {
                *impact = None;
            }
            if !self.hardened.relay.ask(Ask::Claim(id.to_owned(), theirs.into())).await? {
                return Ok(None);
            }
            // It is never pending here, and a crash must not leave it so for the user to apply again.
            let _hold = self.own.create(&Proposal { attended: true, ..proposal }).await?;
            return self.own.claim(id, claim).await;
        }
        self.own.claim(id, claim).await
    }

    async fn finish(&self, id: &str, outcome: &Outcome) -> Result<bool> {
        let own = known(self.own.finish(id, outcome).await);
        if !self.taken.lock().contains_key(id) {
            return own.map(|is_first| is_first == Some(true));
        }
        let theirs = self.hardened.relay.ask(Ask::Finish(id.to_owned(), outcome.clone().into())).await;
        let (own, theirs) = (own?, theirs?);
        Ok(own.unwrap_or(theirs))
    }

    async fn stage(&self, id: &str) -> Result<Stage> {
        match known(self.own.stage(id).await)? {
            Some(stage) => Ok(stage),
            None => self.hardened.relay.ask(Ask::Stage(id.to_owned())).await,
        }
    }

    async fn load(&self, id: &str) -> Result<Record> {
        if let Some(record) = known(self.own.load(id).await)? {
            return Ok(record);
        }
        let (asked, claim, outcome) = self.hardened.relay.ask(Ask::Load(id.to_owned())).await?;
        let first = self.taken.lock().get(id).cloned();
        let proposal = first.map_or_else(|| self.adopt(id, asked), Ok)?;
        self.taken.lock().insert(id.to_owned(), proposal.clone());
        // Root ends a review that was left half decided, and its log must not vouch for that decision.
        let claim = Option::map(claim, |claim: Claim| Claim { by: "unverified: the user's files".into(), ..claim });
        Ok(Record { proposal, claim, outcome })
    }

    async fn ids(&self, changed_since: Option<Timestamp>) -> Result<Vec<String>> {
        let mut ids = self.own.ids(changed_since).await?;
        ids.extend(self.hardened.relay.ask::<Vec<String>>(Ask::Ids(changed_since)).await?);
        ids.sort_unstable();
        ids.dedup();
        Ok(ids)
    }

    async fn keep_undo(&self, id: &str, data: &UndoData) -> Result<()> {
        self.own.keep_undo(id, data).await
    }

    async fn undo_data(&self, id: &str) -> Result<Option<UndoData>> {
        Ok(known(self.own.undo_data(id).await)?.flatten())
    }

    async fn watch(&self) -> Result<Hold> {
        Ok(Box::new(self.hardened.relay.ask::<bool>(Ask::Watch).await?))
    }

    async fn is_watched(&self) -> bool {
        false
    }
}

/// Root's log, without which nothing runs, and a copy in the user's.
pub(super) struct BothLogs {
    pub(super) own: LogFolder,
    pub(super) relay: Relay,
}

#[async_trait]
impl AuditSink for BothLogs {
    async fn record(&self, event: &Event<'_>) -> Result<()> {
        self.own.record(event).await?;
        // The user's copy leaves out what the writing login read.
        let copy = serde_json::to_value(Event { payload: None, ..event.clone() }).and_then(serde_json::from_value);
        if let (Ok(copy), Kind::Intent | Kind::Outcome) = (copy, event.event) {
            let _ = self.relay.ask::<()>(Ask::Log(copy)).await;
        }
        Ok(())
    }
}
