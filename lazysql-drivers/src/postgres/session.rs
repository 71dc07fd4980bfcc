//! One connection, as the gate sees it.

use std::collections::HashSet;
use std::time::Duration;

use async_trait::async_trait;
use lazysql_core::catalog::{Catalog, CatalogQuery, Depth};
use lazysql_core::driver::{ApprovedWrite, Cancel, CheckedRead, Login, RowSink, ServerInfo, Session, WriteTx};
use lazysql_core::{Result, Value};

use super::catalog::TypeNames;
use super::connect::Connected;
use super::pins::Pins;
use super::read::Read;
use super::transport::Canceller;
use super::wire::{Rows, State, Wire};
use super::write::PostgresWrite;

/// The server's deadline for a catalog query, which can wait on a lock.
const CATALOG_TIMEOUT: Duration = Duration::from_secs(30);

pub(super) struct PostgresSession {
    pub wire: Wire,
    pub canceller: Canceller,
    pub types: TypeNames,
    /// Whether a cancel request may be on its way.
    pub cancel_pending: bool,
    /// The plans for looking up one table that the server keeps.
    pub lookup_plans: HashSet<&'static str>,
    /// The deadline that the last read left on the session, along with the plan for a read's aftermath.
    pub primed_for: Option<Duration>,
    pub pins: Pins,
    pub is_encrypted: bool,
    server: ServerInfo,
}

impl PostgresSession {
    pub fn new(Connected { wire, canceller, server, pins, is_encrypted }: Connected) -> Self {
        Self {
            wire,
            canceller,
            types: TypeNames::default(),
            cancel_pending: false,
            lookup_plans: HashSet::new(),
            primed_for: None,
            pins,
            is_encrypted,
            server,
        }
    }

    /// Runs one trusted catalog query with text parameters, read-only and in one round trip.
    pub async fn catalog_rows(&mut self, sql: &str, params: &[&str]) -> Result<Rows> {
        let params: Vec<_> = params.iter().map(|text| Value::Text((*text).into())).collect();
        let params: Vec<_> = params.iter().map(Some).collect();
        let request = self.pins.begin(CATALOG_TIMEOUT)?.statement(sql, &params, None)?;
        let rows = self.wire.rows(request.commands(["ROLLBACK"])?).await;
        self.clean_up().await?;
        rows
    }

    /// Ends the transaction that an error left open, since the server skipped the rest of that request.
    pub async fn clean_up(&mut self) -> Result<()> {
        if self.wire.state == State::InTransaction {
            self.wire.run(["ROLLBACK", "SELECT pg_catalog.pg_advisory_unlock_all()"]).await?;
        }
        Ok(())
    }
}

#[async_trait]
impl Session for PostgresSession {
    fn server(&self) -> &ServerInfo {
        &self.server
    }

    async fn login(&mut self) -> Result<Login> {
        super::login::describe(self).await
    }

    async fn read(&mut self, read: CheckedRead<'_>, rows: &mut dyn RowSink) -> Result<()> {
        Read::new(self, read, rows).run().await
    }

    async fn begin(mut self: Box<Self>, write: ApprovedWrite) -> Result<Box<dyn WriteTx>> {
        self.pins.limit_lock_waits(&mut self.wire, write.lock_timeout()).await?;
        Ok(Box::new(PostgresWrite::new(self.wire, self.pins)))
    }

    async fn catalog(&mut self, query: CatalogQuery) -> Result<Catalog> {
        match query {
            CatalogQuery::Definitions(names) => self.definitions(&names).await,
            CatalogQuery::Implied(names) => self.implied(&names).await,
            // Every function is in the catalog.
            CatalogQuery::DefinitionsIn(..) => Ok(Catalog::default()),
            CatalogQuery::SafeToCall(names) => Ok(Catalog { safe_to_call: names, ..Catalog::default() }),
            CatalogQuery::Objects { schema, depth } => self.objects(schema.as_deref(), depth).await.map(Catalog::from),
            CatalogQuery::Sketch { schema, with_columns: false, .. } => {
                self.objects(schema.as_deref(), Depth::Names).await.map(Catalog::from)
            }
            CatalogQuery::Sketch { schema, tables, words: Some(words), .. } if tables.is_empty() => {
                self.matching(schema.as_deref(), &words).await.map(Catalog::from)
            }
            CatalogQuery::Sketch { .. } => Ok(Catalog::default()),
            CatalogQuery::Relation(name) => self.relation(&name).await.map(Catalog::from),
            CatalogQuery::Named(name) => self.named(&name).await.map(Catalog::from),
        }
    }

    fn canceller(&self) -> Box<dyn Cancel> {
        Box::new(self.canceller.clone())
    }

    fn is_reusable(&self) -> bool {
        self.wire.state == State::Idle && !self.cancel_pending
    }
}
