//! One approved write, and the truth about how it ended.
//!
//! A procedure or a trigger can commit or roll back its caller's transaction. So the transaction starts by putting a
//! row in a temporary table: if that is gone, the work was rolled back, and if it outlasts a rollback, it was committed.

use async_trait::async_trait;
use lazysql_core::classify::grounds;
use lazysql_core::classify::lex::Tokens;
use lazysql_core::driver::{Affected, Committed, RolledBack, RowSink, Step, WriteTx};
use lazysql_core::{Code, Error, Result, Value, dialect};

use super::link::{Link, ROLL_BACK_ANY};
use super::params::Request;

/// Should the transaction end early, implicit transactions keep the rest of that batch from committing itself.
const MARK: &str = "INSERT INTO #lazysql_open VALUES (1); SET IMPLICIT_TRANSACTIONS ON";
const CHECK: &str = "SELECT COUNT(*), @@TRANCOUNT FROM #lazysql_open";
const COMMIT: &str = "COMMIT TRANSACTION; SET IMPLICIT_TRANSACTIONS OFF";

pub(super) struct MsSqlWrite {
    link: Link,
    has_marks: bool,
    is_open: bool,
    /// Whether the running statement calls code, which could commit.
    runs_code: bool,
}

impl MsSqlWrite {
    pub fn new(link: Link) -> Self {
        Self { link, has_marks: false, is_open: false, runs_code: false }
    }

    /// Rolls back, and says whether the transaction's work stayed, or `None` if the server can't be asked.
    async fn undo(&mut self) -> Option<bool> {
        let row = self.link.row(&format!("SET IMPLICIT_TRANSACTIONS OFF; {ROLL_BACK_ANY}; {CHECK}")).await.ok()?;
        Some(*row.first()? != Value::Int(0))
    }
}

#[async_trait]
impl WriteTx for MsSqlWrite {
    async fn open(&mut self, begin: Option<Step<'_>>) -> Result<()> {
        let marks = match std::mem::replace(&mut self.has_marks, true) {
            true => "DELETE FROM #lazysql_open",
            false => "CREATE TABLE #lazysql_open (n int)",
        };
        self.link.row(&format!("{marks}; {}\n; {MARK}", begin.map_or("BEGIN TRANSACTION", |step| step.sql()))).await?;
        self.is_open = true;
        Ok(())
    }

    async fn execute(&mut self, step: Step<'_>, rows: &mut dyn RowSink) -> Result<Affected> {
        let lexed = super::lex(step.sql());
        let parts: Vec<_> = dialect::MsSql::parts(lexed.tokens()).collect();
        let changes = parts.iter().filter(|part| changes_rows(**part)).count();
        let is_straight = !parts.iter().any(|part| part.is_any(0, &["if", "while", "goto", "return", "begin"]));
        let is_counted = changes == 1 && is_straight && parts.last().is_some_and(|last| changes_rows(*last));
        self.runs_code = step.statement().reasons.iter().any(|reason| reason.code == grounds::RUNS_CODE.code);

        let before = if is_counted { "SET NOCOUNT OFF; " } else { "" };
        let returned = self.link.run(Request::new(before, step, lexed.tokens(), ""), None, rows).await?;
        if self.link.wire.was_cancelled() {
            return Err(Error::new(Code::Cancelled, "the statement was cancelled"));
        }
        // Babelfish counts 0 for a statement that returns its rows with OUTPUT.
        let output = if parts.len() == 1 && parts[0].find(&["output"]).is_some() { returned } else { 0 };
        let count = self.link.wire.last_count().filter(|_| is_counted).map(|n| if n == 0 { output } else { n });
        // A trigger that ends the transaction also fails its statement, unless that is caught.
        let may_end_it = self.runs_code || parts.len() > 1;
        if self.is_open && may_end_it && self.link.row(CHECK).await? != [Value::Int(1), Value::Int(1)] {
            return Err(Error::new(
                Code::SqlError,
                "the statement ended the write's transaction, or left its own open",
            )
            .help("look at the BEGIN, COMMIT and ROLLBACK in the procedure or trigger that it runs"));
        }
        self.runs_code = false;
        if changes > 0 && count.is_none() && parts.len() > 1 {
            rows.notice("Statements that share variables or control flow run as one, and their rows aren't counted.");
        }
        Ok(Affected { rows: count })
    }

    async fn commit(&mut self) -> Committed {
        self.is_open = false;
        let Err(error) = self.link.row(COMMIT).await else { return Committed::Yes };
        match self.undo().await {
            Some(false) => Committed::No(error),
            Some(true) | None => Committed::Unknown(error),
        }
    }

    async fn rollback(&mut self) -> RolledBack {
        if !std::mem::take(&mut self.is_open) {
            let was_answered = self.link.is_in_step && !self.link.wire.was_cancelled();
            return if was_answered { RolledBack::Yes } else { RolledBack::Unknown };
        }
        match self.undo().await {
            Some(true) => RolledBack::Partly(
                "A procedure or trigger committed the transaction, so everything up to its COMMIT has stayed."
                    .to_owned(),
            ),
            None if self.runs_code => RolledBack::Unknown,
            // Without a connection, the server rolls back by itself.
            Some(false) | None => RolledBack::Yes,
        }
    }
}

fn changes_rows(statement: Tokens<'_>) -> bool {
    let verbs = ["insert", "update", "delete", "merge"];
    statement.is_any(0, &verbs) && !statement.is(1, "statistics")
        || statement.is(0, "with") && statement.find(&verbs).is_some()
        || statement.is_any(0, &["select", "with"]) && statement.find(&["into"]).is_some()
}
