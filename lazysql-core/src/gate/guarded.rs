//! A write's transaction, with the guard's own queries around each statement.

use async_trait::async_trait;

use crate::catalog::{Catalog, CatalogQuery};
use crate::classify::{Effect, Placement, Statement};
use crate::driver::{Affected, Flow, RowSink, Step, WriteTx};
use crate::error::Result;
use crate::impact::db::{Db, Images, Known, Room, Source};
use crate::impact::guard::RowGuard;
use crate::impact::plan::Preview;
use crate::impact::{Change, RowSql, doubt, sql};
use crate::review::{Review, Terms};
use crate::undo::Standing;
use crate::value::{Column, Value};

pub(super) struct Guarded<'a> {
    review: &'a Review,
    preview: &'a Preview,
    dialect: Option<&'a dyn RowSql>,
    known: Known,
    guard: RowGuard<'a>,
    /// For an undo: the rows as it found them.
    standing: Option<Standing>,
    /// Whether what an undo needs is in the store; `None` if the write changed no row.
    pub(super) is_undoable: Option<bool>,
    pub(super) note: Option<String>,
}

/// The gate's own statements, inside the transaction.
struct Inside<'a> {
    tx: &'a mut dyn WriteTx,
    dialect: &'a dyn RowSql,
    params: &'a [Value<'static>],
}

fn own_statement(sql: &str, kind: &str, params: usize) -> Statement {
    Statement {
        span: 0..sql.len(),
        kind: kind.to_owned(),
        effect: Effect::Read,
        reasons: Vec::new(),
        warnings: Vec::new(),
        placement: Placement::Transaction,
        is_setting: kind == "SET",
        is_wrappable: false,
        is_ordered: false,
        takes_limit: false,
        own_limit: None,
        may_run_stored_code: false,
        slots: (0..params).map(Some).collect(),
    }
}

#[async_trait]
impl Source for Inside<'_> {
    async fn query(&mut self, marked: &str, rows: &mut Images) -> Result<()> {
        let (sql, params) = sql::bind(self.dialect, marked, self.params);
        let statement = own_statement(&sql, "SELECT", params.len());
        let done = self.tx.execute(Step::new(&sql, &statement, &params), rows).await;
        // Its place in this query means nothing to the author.
        done.map(drop).map_err(|mut error| {
            error.sql.offset = None;
            error
        })
    }

    async fn catalog(&mut self, _: CatalogQuery) -> Result<Catalog> {
        Err(doubt("it would reach a table that the preview didn't"))
    }
}

/// Takes the keys that the gate asked for off the end of each row.
struct WithKeys<'a> {
    rest: &'a mut dyn RowSink,
    width: usize,
    keys: Images,
    is_wanted: bool,
}

impl RowSink for WithKeys<'_> {
    fn columns(&mut self, mut columns: Vec<Column>) {
        columns.truncate(columns.len().saturating_sub(self.width));
        self.is_wanted = !columns.is_empty();
        if self.is_wanted {
            self.rest.columns(columns);
        }
    }

    fn row(&mut self, row: &[Value<'_>]) -> Flow {
        let (own, keys) = row.split_at(row.len().saturating_sub(self.width));
        self.is_wanted = self.is_wanted && self.rest.row(own) == Flow::Continue;
        if self.keys.row(keys) == Flow::Continue || self.is_wanted { Flow::Continue } else { Flow::Stop }
    }

    fn notice(&mut self, message: &str) {
        self.rest.notice(message);
    }
}

impl<'a> Guarded<'a> {
    pub(super) fn new(review: &'a Review, preview: &'a Preview, terms: Terms) -> Self {
        let (dialect, guard) = (review.gate.row_sql(&review.connection).ok(), RowGuard::new(preview, terms));
        let is_undoable = guard.data.is_none().then_some(false);
        Self { review, preview, dialect, known: preview.known.clone(), guard, standing: None, is_undoable, note: None }
    }

    /// Comes before the first transaction.
    pub(super) async fn prepare(&mut self, tx: &mut dyn WriteTx) -> Result<()> {
        let Some(sql) = self.dialect.and_then(|dialect| self.guard.setting(dialect)) else { return Ok(()) };
        tx.execute(Step::new(sql, &own_statement(sql, "SET", 0), &[]), &mut Images::new(Room::FULL)).await.map(drop)
    }

    /// Runs the statement at `index`, and holds it to the preview.
    pub(super) async fn execute(
        &mut self,
        tx: &mut dyn WriteTx,
        index: usize,
        step: Step<'_>,
        rows: &mut dyn RowSink,
    ) -> Result<Affected> {
        let Some(dialect) = self.dialect else {
            let affected = tx.execute(step, rows).await?;
            return self.guard.cap(index, affected.rows).map(|()| affected);
        };
        let (params, known) = (&self.review.proposal.params, &mut self.known);
        let source = &mut Inside { tx, dialect, params };
        let db = &mut Db { dialect, source, known, is_writing: true };
        let writes = self.preview.impact.statements.get(index).is_some_and(|impact| impact.change != Change::Nothing);
        if let Some(reversal) = self.preview.reversal.as_ref().filter(|_| writes && self.standing.is_none()) {
            self.standing = Some(reversal.check(db).await?);
        }
        let before = self.guard.before(db, index).await?;
        let (affected, keys) = match &before.returning {
            None => (source.tx.execute(step, rows).await?, Vec::new()),
            Some((clause, width)) => {
                let sql = format!("{}{clause}", step.sql());
                let statement = Statement { span: 0..sql.len(), ..step.statement().clone() };
                let mut sink = WithKeys { rest: rows, width: *width, keys: Images::new(Room::FULL), is_wanted: false };
                (source.tx.execute(Step::new(&sql, &statement, params), &mut sink).await?, sink.keys.rows)
            }
        };
        self.guard.cap(index, affected.rows)?;
        let overwrites = source.tx.overwrites();
        self.guard
            .after(&mut Db { dialect, source, known, is_writing: true }, index, before, affected.rows, overwrites, keys)
            .await?;
        Ok(affected)
    }

    /// Comes just before COMMIT, and makes what an undo needs durable.
    pub(super) async fn finish(&mut self, tx: &mut dyn WriteTx) -> Result<()> {
        let Some(dialect) = self.dialect else { return Ok(()) };
        let db = &mut Db {
            dialect,
            source: &mut Inside { tx, dialect, params: &[] },
            known: &mut self.known,
            is_writing: true,
        };
        let data = match self.preview.reversal.as_ref().zip(self.standing.take()) {
            Some((reversal, standing)) => {
                let (data, note) = reversal.verify(db, standing).await?;
                self.note = note;
                Some(data)
            }
            None => self.guard.finish(db).await?,
        };
        if let Some(data) = data {
            self.review.gate.0.store.keep_undo(&self.review.proposal.id, &data).await?;
            self.is_undoable = Some(true);
        }
        Ok(())
    }
}
