//! One approved write, and the truth about how it ended.

use async_trait::async_trait;
use lazysql_core::driver::{Affected, Committed, RolledBack, RowSink, Step, WriteTx};
use lazysql_core::{Code, Error, Result};

use super::catalog::{self, TypeNames};
use super::pins::{self, Pins};
use super::pooled::{self, Borrowed};
use super::request::Request;
use super::values::Delivery;
use super::wire::{State, Wire};

pub(super) struct PostgresWrite {
    wire: Wire,
    types: TypeNames,
    pins: Pins,
    /// What the script has set, if the server process is a pooler's.
    borrowed: Option<Borrowed>,
    /// The statement that was sent outside a transaction and hasn't succeeded.
    standalone: Option<Standalone>,
}

/// What is needed to tell whether a failed statement that commits itself left anything.
struct Standalone {
    invalid_indexes: Vec<String>,
    /// How many statements of ours went before it.
    before: usize,
    /// What it may have left that the catalog doesn't show.
    may_leave: Option<&'static str>,
}

impl PostgresWrite {
    pub fn new(wire: Wire, pins: Pins) -> Self {
        let borrowed = pins.is_pooled.then(|| Borrowed::new(pins.settings.clone()));
        Self { wire, types: TypeNames::default(), pins, borrowed, standalone: None }
    }

    fn failure(&self, step: Step<'_>) -> Result<()> {
        self.wire.answer.failure.as_ref().map_or(Ok(()), |failure| Err(failure.to_error_in(step.sql(), 0)))
    }

    async fn left_behind(&mut self, standalone: Standalone) -> RolledBack {
        if self.wire.state == State::Busy {
            return RolledBack::Unknown;
        }
        if self.wire.answer.begun <= standalone.before {
            return RolledBack::Yes;
        }
        if let Some(remains) = standalone.may_leave {
            return RolledBack::Partly(remains.to_owned());
        }
        let Ok(mut invalid) = catalog::invalid_indexes(&mut self.wire).await else {
            return RolledBack::Partly("An invalid index may have stayed; look in pg_index.".to_owned());
        };
        invalid.retain(|index| !standalone.invalid_indexes.contains(index));
        if invalid.is_empty() {
            return RolledBack::Yes;
        }
        RolledBack::Partly(format!("An invalid index stayed; remove it with DROP INDEX {}.", invalid.join(", ")))
    }
}

#[async_trait]
impl WriteTx for PostgresWrite {
    async fn open(&mut self, begin: Option<Step<'_>>) -> Result<()> {
        pins::restore_lexing(&mut self.wire).await?;
        let begin = begin.map_or("BEGIN", |step| step.sql());
        let request = match &self.borrowed {
            Some(borrowed) => borrowed.transaction(begin)?,
            None => Request::new().commands([begin])?,
        };
        self.wire.rows(pins::for_transaction(request)?).await.map(drop)
    }

    async fn execute(&mut self, step: Step<'_>, rows: &mut dyn RowSink) -> Result<Affected> {
        let params: Vec<_> = step.params().collect();
        pins::restore_lexing(&mut self.wire).await?;
        let is_alone = self.wire.state == State::Idle;
        let borrowed = self.borrowed.as_ref().filter(|borrowed| is_alone && borrowed.is_needed_for(step));
        if may_return_rows(step) {
            let describe = match borrowed {
                Some(borrowed) => borrowed.transaction("BEGIN")?.describe(step.sql(), &params)?.commands(["ROLLBACK"]),
                None => Request::new().describe(step.sql(), &params),
            };
            let missing = self.types.missing_for(&mut self.wire, describe?).await?;
            self.failure(step)?;
            self.types.learn(&mut self.wire, &missing).await?;
        }
        let request = borrowed.map_or_else(|| Ok(Request::new()), Borrowed::session)?;
        let before = request.statements;
        let request = request.statement(step.sql(), &params, None)?;
        if is_alone && !step.statement().is_setting {
            let invalid_indexes = catalog::invalid_indexes(&mut self.wire).await?;
            self.standalone = Some(Standalone { invalid_indexes, before, may_leave: may_leave(step) });
        }
        self.wire.send(if borrowed.is_some() { request.finally(pooled::GIVE_BACK)? } else { request }).await?;
        let mut delivery = Delivery::to(rows);
        while let Some(event) = self.wire.next().await? {
            if self.wire.answer.ended >= before {
                delivery.pass(event, &self.types)?;
            }
        }
        if borrowed.is_some() {
            self.wire.skip_answer().await?;
        }
        self.failure(step)?;
        self.standalone = None;
        let affected = affected(self.wire.answer.tag());
        // The default that a script goes back to is the connection's, not the server's.
        let reset = self.pins.settings.reset_by(step);
        if let Some(borrowed) = &mut self.borrowed {
            borrowed.note(step, reset.as_deref());
        }
        if let Some(reset) = reset.filter(|_| !is_alone || self.borrowed.is_none()) {
            self.wire.run([reset]).await?;
        }
        Ok(affected)
    }

    async fn commit(&mut self) -> Committed {
        let was_open = self.wire.state == State::InTransaction;
        let give_back = self.borrowed.as_ref().map(Borrowed::after_commit);
        let answered = self.wire.run(std::iter::once("COMMIT").chain(give_back)).await;
        match answered {
            _ if was_open && self.wire.answer.committed => Committed::Yes,
            Err(error) if self.wire.state == State::Busy => Committed::Unknown(error),
            Err(error) => Committed::No(error),
            Ok(()) if was_open => Committed::No(Error::new(Code::SqlError, "the server rolled the transaction back")),
            Ok(()) => Committed::Unknown(Error::new(Code::OutcomeUnknown, "a statement ended the transaction itself")),
        }
    }

    async fn rollback(&mut self) -> RolledBack {
        if let Some(standalone) = self.standalone.take() {
            return self.left_behind(standalone).await;
        }
        if self.wire.state == State::InTransaction {
            // If this fails the connection is gone, and the server rolls back by itself.
            let _ =
                self.wire.run(std::iter::once("ROLLBACK").chain(self.borrowed.as_ref().map(|_| pooled::FORGET))).await;
        }
        RolledBack::Yes
    }
}

pub(super) fn verb(step: Step<'_>) -> &str {
    step.statement().kind.split(' ').next().unwrap_or_default()
}

pub(super) fn mentions(step: Step<'_>, word: &str) -> bool {
    step.sql().as_bytes().windows(word.len()).any(|window| window.eq_ignore_ascii_case(word.as_bytes()))
}

/// Spares the bulk of a long script the round trip that names the types of its columns.
fn may_return_rows(step: Step<'_>) -> bool {
    !matches!(verb(step), "INSERT" | "UPDATE" | "DELETE" | "CREATE" | "ALTER" | "DROP") || mentions(step, "RETURNING")
}

fn may_leave(step: Step<'_>) -> Option<&'static str> {
    match verb(step) {
        "CALL" | "DO" => Some("Whatever the code committed before it failed has stayed."),
        "ALTER" if mentions(step, "DETACH") => {
            Some("The partition may be left half detached; if so, finish with DETACH PARTITION … FINALIZE.")
        }
        _ => None,
    }
}

fn affected(tag: &str) -> Affected {
    let changes_rows = matches!(tag.split(' ').next(), Some("INSERT" | "UPDATE" | "DELETE" | "MERGE"));
    Affected { rows: tag.rsplit(' ').next().filter(|_| changes_rows).and_then(|rows| rows.parse().ok()) }
}
