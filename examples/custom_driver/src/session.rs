//! Reads, and the steps of an approved write.

use std::path::{Path, PathBuf};
use std::time::Duration;

use async_trait::async_trait;
use lazysql::catalog::{Catalog, CatalogQuery};
use lazysql::driver::{
    Access, Affected, ApprovedWrite, Cancel, CheckedRead, Committed, Flow, RolledBack, RowSink, ServerInfo, Session,
    Step, WriteTx,
};
use lazysql::gate::CancellationToken;
use lazysql::{Code, Column, Error, Result};

use crate::shell::Shell;
use crate::values::{cells, script, unquote, value};

pub struct File {
    path: PathBuf,
    server: ServerInfo,
    stop: CancellationToken,
}

impl File {
    pub async fn open(path: &Path) -> Result<Self> {
        let mut file = Self { path: path.into(), server: ServerInfo::default(), stop: CancellationToken::new() };
        let mut shell = file.reader().await?;
        file.server.version = shell.texts("SELECT 'DuckDB ' || version();").await?.concat().concat();
        shell.kill().await;
        Ok(file)
    }

    /// The gate's deadline ends the wait for a writer, by dropping the future.
    pub async fn reader(&self) -> Result<Shell> {
        Shell::open(&self.path, Access::Read, Duration::MAX).await
    }
}

#[async_trait]
impl Session for File {
    fn server(&self) -> &ServerInfo {
        &self.server
    }

    async fn read(&mut self, read: CheckedRead<'_>, rows: &mut dyn RowSink) -> Result<()> {
        let (step, mut shell) = (read.step(), self.reader().await?);
        let described = match step.statement().is_wrappable {
            true => shell.texts(&script("DESCRIBE ", step)?).await?,
            false => Vec::new(),
        };
        let types = described.into_iter().filter_map(|column| column.into_iter().nth(1)).collect();
        shell.send(&script("", step)?).await;
        let _ = deliver(&mut shell, types, rows).await?;
        shell.kill().await;
        Ok(())
    }

    async fn begin(self: Box<Self>, write: ApprovedWrite) -> Result<Box<dyn WriteTx>> {
        Ok(Box::new(Write { file: *self, patience: write.lock_timeout(), open: None, is_in_doubt: false }))
    }

    async fn catalog(&mut self, query: CatalogQuery) -> Result<Catalog> {
        crate::catalog::answer(self, query).await
    }

    fn canceller(&self) -> Box<dyn Cancel> {
        Box::new(Stop(self.stop.clone()))
    }

    fn is_reusable(&self) -> bool {
        !self.stop.is_cancelled()
    }
}

/// Streams one result until it ends or the sink has enough, and says which.
async fn deliver(shell: &mut Shell, mut types: Vec<String>, rows: &mut dyn RowSink) -> Result<Flow> {
    let Some(header) = shell.record().await? else { return Ok(Flow::Continue) };
    types.resize(cells(&header).count(), String::new());
    let column = |(name, type_name): (&str, &String)| Column { name: unquote(name), type_name: type_name.clone() };
    rows.columns(cells(&header).zip(&types).map(column).collect());
    while let Some(record) = shell.record().await? {
        let row: Vec<_> = cells(&record).zip(&types).map(|(cell, type_name)| value(cell, type_name)).collect();
        if rows.row(&row) == Flow::Stop {
            return Ok(Flow::Stop);
        }
    }
    Ok(Flow::Continue)
}

struct Stop(CancellationToken);

#[async_trait]
impl Cancel for Stop {
    async fn cancel(&self) {
        self.0.cancel();
    }
}

struct Write {
    file: File,
    patience: Duration,
    /// The process of the open transaction.
    open: Option<Shell>,
    is_in_doubt: bool,
}

impl Write {
    async fn writer(&self) -> Result<Shell> {
        Shell::open(&self.file.path, Access::Write, self.patience).await
    }
}

async fn run_to_end(shell: &mut Shell, step: Step<'_>, rows: &mut dyn RowSink) -> Result<Affected> {
    shell.send(&script("", step)?).await;
    if deliver(shell, Vec::new(), rows).await? == Flow::Stop {
        while shell.record().await?.is_some() {}
    }
    let is_counted = matches!(&*step.statement().kind, "INSERT" | "UPDATE" | "DELETE" | "MERGE");
    Ok(Affected { rows: shell.matched().filter(|_| is_counted) })
}

#[async_trait]
impl WriteTx for Write {
    async fn open(&mut self, begin: Option<Step<'_>>) -> Result<()> {
        let mut shell = self.writer().await?;
        shell.run(&begin.map_or(Ok("BEGIN;".into()), |begin| script("", begin))?).await?;
        self.open = Some(shell);
        Ok(())
    }

    async fn execute(&mut self, step: Step<'_>, rows: &mut dyn RowSink) -> Result<Affected> {
        if let Some(shell) = &mut self.open {
            let done = self.file.stop.run_until_cancelled(run_to_end(shell, step, rows)).await;
            return done.unwrap_or_else(|| Err(Error::new(Code::Cancelled, "the write was cancelled")));
        }
        // This one commits itself, so it isn't stopped: nobody could tell what had become of it.
        let mut shell = self.writer().await?;
        let done = run_to_end(&mut shell, step, rows).await;
        self.is_in_doubt = done.as_ref().is_err_and(|error| error.code == Code::ConnectionLost);
        shell.close().await;
        done
    }

    async fn commit(&mut self) -> Committed {
        let Some(mut shell) = self.open.take() else {
            return Committed::No(Error::new(Code::SqlError, "no transaction is open"));
        };
        let done = shell.run("COMMIT;").await;
        shell.close().await;
        match done {
            Ok(()) => Committed::Yes,
            Err(error) if error.code == Code::ConnectionLost => Committed::Unknown(error),
            Err(error) => Committed::No(error),
        }
    }

    async fn rollback(&mut self) -> RolledBack {
        if let Some(mut shell) = self.open.take() {
            shell.kill().await;
        }
        if self.is_in_doubt { RolledBack::Unknown } else { RolledBack::Yes }
    }
}
