//! Gathers a review's evidence on the reading path.

use std::time::{Duration, Instant};

use async_trait::async_trait;
use tokio_util::sync::CancellationToken;

use super::Gate;
use super::journal::milliseconds;
use super::pool::Lease;
use super::read::Job;
use super::submit::why_not_a_read;
use crate::audit::{Event, Kind};
use crate::catalog::{Catalog, CatalogQuery};
use crate::classify::Effect;
use crate::config::Connection;
use crate::driver::{CheckedRead, ReadGuard, Step};
use crate::error::{Code, Error, Result};
use crate::impact::db::{Db, Images, Known, Source};
use crate::impact::plan::Preview;
use crate::impact::preview::{self, Progress};
use crate::impact::{Impact, RowSql, doubt, sql};
use crate::response::Status;
use crate::review::{Proposal, Review};
use crate::text::excerpt;
use crate::value::Value;

/// How much of a preview's SQL the log keeps.
const LOGGED_QUERIES: usize = 100;
const LOGGED_CHARS: usize = 1_000;

/// Runs a preview's queries as any read is run: classified, vetted, and where nothing can write.
pub(super) struct Reads<'a> {
    gate: &'a Gate,
    connection: &'a Connection,
    lease: &'a mut Lease,
    params: &'a [Value<'static>],
    timeout: Duration,
    log: &'a mut Vec<String>,
}

#[async_trait]
impl Source for Reads<'_> {
    async fn query(&mut self, marked: &str, rows: &mut Images) -> Result<()> {
        let Self { gate, connection, .. } = *self;
        let driver = gate.0.registry.driver(&connection.target)?;
        let (sql, params) = sql::bind(driver.dialect(), marked, self.params);
        let mut analysis = gate.analyze(connection, &sql, &params)?;
        let is_guarded = match driver.info().read_guard {
            ReadGuard::Engine => true,
            ReadGuard::Rollback => analysis.effect == Effect::Read,
            ReadGuard::None => false,
        };
        gate.vet(self.lease, connection, &sql, &mut analysis).await?;
        let ([statement], Effect::Read, true) = (&analysis.statements[..], analysis.effect, is_guarded) else {
            return Err(doubt(format!("finding its rows takes more than a read: {}", why_not_a_read(&analysis))));
        };
        if self.log.len() < LOGGED_QUERIES {
            let shown = if connection.log_results { marked.into() } else { sql::without_keys(marked) };
            self.log.push(excerpt(&sql::bind(driver.dialect(), &shown, self.params).0, LOGGED_CHARS).into_owned());
        }
        let read = CheckedRead::new(Step::new(&sql, statement, &params), Some(rows.room.rows as u64 + 1), self.timeout);
        self.lease.session()?.read(read, rows).await
    }

    async fn catalog(&mut self, query: CatalogQuery) -> Result<Catalog> {
        self.lease.session()?.catalog(query).await
    }
}

/// Work on the database as a survey sees it.
pub(super) trait Surveying: Send {
    fn run(&mut self, db: &mut Db<'_>) -> impl Future<Output = Result<()>> + Send;
}

/// A reading session's worth of [`Surveying`], with what it learned and asked.
pub(super) struct Look<'a, S> {
    gate: &'a Gate,
    connection: &'a Connection,
    params: &'a [Value<'static>],
    timeout: Duration,
    pub(super) work: S,
    pub(super) known: Known,
    pub(super) log: Vec<String>,
}

impl<'a, S: Surveying> Look<'a, S> {
    pub(super) fn new(gate: &'a Gate, connection: &'a Connection, params: &'a [Value<'static>], work: S) -> Self {
        let timeout = connection.limits.query_timeout();
        Self { gate, connection, params, timeout, work, known: Known::default(), log: Vec::new() }
    }

    pub(super) async fn take(&mut self, cancel: &CancellationToken) -> Result<()> {
        self.gate.reading(self.connection, cancel, self).await
    }
}

impl<S: Surveying> Job for &mut Look<'_, S> {
    type Output = ();

    async fn run(&mut self, lease: &mut Lease) -> Result<()> {
        let Look { gate, connection, params, timeout, ref mut work, ref mut known, ref mut log } = **self;
        let source = &mut Reads { gate, connection, lease, params, timeout, log };
        work.run(&mut Db { dialect: gate.row_sql(connection)?, source, known, is_writing: false }).await
    }
}

struct Script<'a> {
    review: &'a Review,
    deadline: Instant,
    progress: Progress,
}

impl Surveying for Script<'_> {
    async fn run(&mut self, db: &mut Db<'_>) -> Result<()> {
        self.progress = Progress::default();
        preview::run(db, &self.review.sql, &self.review.analysis, self.deadline, &mut self.progress).await
    }
}

/// Asks the catalog again for the tables that a preview relied on.
struct Unchanged<'a>(&'a Known);

impl Surveying for Unchanged<'_> {
    async fn run(&mut self, db: &mut Db<'_>) -> Result<()> {
        // A table is known by its full name, and by the one that the statement gave it.
        let is_short = |full: &crate::catalog::Name| {
            self.0.tables.iter().any(|(name, it)| name != full && it.as_ref().is_some_and(|it| it.name == *full))
        };
        for (name, table) in self.0.tables.iter().filter(|(name, _)| !is_short(name)) {
            let Some(table) = table else { continue };
            let now = db.source.catalog(CatalogQuery::Relation(name.clone())).await?.objects.pop();
            if !now.is_some_and(|now| now.full_name() == table.name && table.is_still(&now)) {
                let cause = format!("the definition of {} has changed since the preview", table.name.name);
                return Err(Error::new(Code::RowGuard, cause).help("nothing ran; review the write afresh"));
            }
        }
        Ok(())
    }
}

impl Gate {
    pub(super) fn row_sql(&self, connection: &Connection) -> Result<&dyn RowSql> {
        let dialect = self.0.registry.driver(&connection.target)?.dialect();
        dialect.row_sql().ok_or_else(|| doubt("this engine has no previews"))
    }

    /// Never fails: what it can't learn, it calls unknown.
    pub(crate) async fn preview(&self, review: &Review) -> Preview {
        let (_running, began) = (self.0.tasks.token(), Instant::now());
        let (preview, log) = match &review.proposal.undoes {
            Some(id) => self.preview_undo(review, id).await,
            None => self.preview_script(review).await,
        };
        match self.log_preview(review, &log, &preview.impact, began).await {
            Ok(()) => preview,
            // Rows that can't be logged aren't shown.
            Err(error) => refused(review, error),
        }
    }

    async fn preview_script(&self, review: &Review) -> (Preview, Vec<String>) {
        let budget = review.connection.limits.preview_timeout();
        let script = Script { review, deadline: Instant::now() + budget, progress: Progress::default() };
        let mut look = Look { timeout: budget, ..Look::new(self, &review.connection, &review.proposal.params, script) };
        let why = match tokio::time::timeout(budget, look.take(&review.stop)).await {
            Ok(Err(error)) if error.code != Code::Timeout => error.message,
            _ => format!("the preview took more than {} ms", budget.as_millis()),
        };
        (look.work.progress.finish(&review.analysis, look.known, &why), look.log)
    }

    async fn log_preview(&self, review: &Review, queries: &[String], impact: &Impact, began: Instant) -> Result<()> {
        let (proposal, sql): (&Proposal, _) = (&review.proposal, queries.join(";\n"));
        let with_rows = proposal.log_results && review.connection.log_results;
        let event = Event {
            sql: (!sql.is_empty()).then(|| self.without_secrets(Some(&proposal.target), &sql)),
            duration_ms: Some(milliseconds(began.elapsed())),
            row_count: impact.rows,
            payload: serde_json::to_string(impact).ok().filter(|_| with_rows).map(Into::into),
            ..self.review_event(Kind::Preview, Status::PendingReview, proposal, None)
        };
        self.0.audit.record(&event).await
    }

    /// The evidence that an approval is held to. A reviewer may have taken long over it, so its tables are checked.
    pub(super) async fn evidence<'r>(&self, review: &'r Review, was_shown: bool) -> Result<&'r Preview> {
        let preview = review.preview().await;
        if let Some(error) = &preview.refusal {
            return Err(error.clone());
        }
        if was_shown && !preview.known.tables.is_empty() {
            Look::new(self, &review.connection, &[], Unchanged(&preview.known)).take(&CancellationToken::new()).await?;
        }
        Ok(preview)
    }
}

/// The evidence of a review that can't be approved.
pub(super) fn refused(review: &Review, error: Error) -> Preview {
    let preview = Progress::default().finish(&review.analysis, Known::default(), &error.message);
    Preview { refusal: Some(error), ..preview }
}
