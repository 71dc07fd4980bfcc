//! The thread that owns a connection, and the ways to talk to it and stop it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::time::{Duration, Instant};
use std::{mem, thread};

use async_trait::async_trait;
use lazysql_core::driver::{Access, Affected, Cancel, Flow, RowSink};
use lazysql_core::{Code, Column, Error, Result};
use parking_lot::Mutex;
use rusqlite::{Connection, InterruptHandle, Row};
use tokio::sync::{mpsc, oneshot};

use super::connect::{Database, Source};
use super::values::Rows;

/// How long opening the file, or a catalog query, waits for another program's lock.
pub(super) const LOCK_PATIENCE: Duration = Duration::from_secs(60);

/// Rows cross in parcels of about this size, or this age if they come slowly. A small result is one message.
const PARCEL_BYTES: usize = 64 << 10;
const PARCEL_AGE: Duration = Duration::from_millis(10);

/// SQLite's compiler recurses once for each of the levels that the dialect allows. Only what it uses takes memory.
const STACK_BYTES: usize = 64 << 20;

/// Stops a running statement, or its wait for a lock, from any thread.
#[derive(Default)]
pub(super) struct Brake {
    is_pulled: AtomicBool,
    patience_ms: AtomicU64,
    interrupt: Mutex<Option<InterruptHandle>>,
}

impl Brake {
    pub fn install(self: &Arc<Self>, connection: &mut Connection) -> rusqlite::Result<()> {
        *self.interrupt.lock() = Some(connection.get_interrupt_handle());
        // SQLite forgets an interrupt that comes just before a statement starts. The flag stays.
        let brake = Arc::clone(self);
        connection.progress_handler(4096, Some(move || brake.is_pulled()))?;
        let (brake, mut since) = (Arc::clone(self), Instant::now());
        connection.busy_handler(Some(move |attempt: i32| {
            if attempt == 0 {
                since = Instant::now();
            }
            thread::sleep(Duration::from_millis(attempt.clamp(1, 10).unsigned_abs().into()));
            !brake.is_pulled() && since.elapsed() < Duration::from_millis(brake.patience_ms.load(SeqCst))
        }))
    }

    pub fn wait_at_most(&self, patience: Duration) {
        self.patience_ms.store(patience.as_millis().try_into().unwrap_or(u64::MAX), SeqCst);
    }

    pub fn is_pulled(&self) -> bool {
        self.is_pulled.load(SeqCst)
    }

    fn pull(&self) {
        self.is_pulled.store(true, SeqCst);
        if let Some(handle) = &*self.interrupt.lock() {
            handle.interrupt();
        }
    }
}

struct Canceller(Arc<Brake>);

#[async_trait]
impl Cancel for Canceller {
    async fn cancel(&self) {
        self.0.pull();
    }
}

#[derive(Default)]
struct Parcel {
    columns: Vec<Column>,
    rows: Rows,
    outcome: Option<Result<Affected>>,
}

/// Where the thread puts a statement's result. It blocks while the receiver is behind, which bounds memory.
pub(super) struct Outbox {
    parcel: Parcel,
    since: Instant,
    sender: mpsc::Sender<Parcel>,
}

impl Outbox {
    pub fn columns(&mut self, columns: Vec<Column>) {
        self.parcel.columns = columns;
    }

    pub fn row(&mut self, row: &Row<'_>) -> rusqlite::Result<()> {
        self.parcel.rows.push(row)?;
        if self.parcel.rows.size() >= PARCEL_BYTES || self.since.elapsed() >= PARCEL_AGE {
            self.send();
        }
        Ok(())
    }

    fn send(&mut self) {
        // A receiver goes away only with its session, which pulls the brake.
        let _ = self.sender.blocking_send(mem::take(&mut self.parcel));
        self.since = Instant::now();
    }
}

type Job = Box<dyn FnOnce(&mut Database) + Send>;

/// The runtime's end of the thread. Dropping it stops what runs and closes the file, which rolls back.
pub(super) struct Worker {
    jobs: std::sync::mpsc::Sender<Job>,
    brake: Arc<Brake>,
    access: Access,
    is_idle: bool,
}

fn stopped() -> Error {
    Error::new(Code::ConnectionLost, "the SQLite connection stopped unexpectedly")
        .help("check the file with `PRAGMA integrity_check`, and that its names are valid UTF-8")
}

impl Worker {
    pub async fn start(source: Source) -> Result<Self> {
        let (jobs, inbox) = std::sync::mpsc::channel::<Job>();
        let (reply, opened) = oneshot::channel();
        let worker = Self { jobs, brake: Arc::default(), access: source.access, is_idle: true };
        let brake = Arc::clone(&worker.brake);
        brake.wait_at_most(LOCK_PATIENCE);
        let serve = move || match Database::open(source, brake) {
            Ok(mut database) => {
                let _ = reply.send(Ok(()));
                inbox.into_iter().for_each(|job| job(&mut database));
            }
            Err(error) => drop(reply.send(Err(error))),
        };
        let thread = thread::Builder::new().name("sqlite".to_owned()).stack_size(STACK_BYTES).spawn(serve);
        thread.map_err(|cause| Error::new(Code::ConnectionFailed, format!("can't start a thread: {cause}")))?;
        opened.await.map_err(|_| stopped())??;
        Ok(worker)
    }

    pub fn wait_at_most(&self, patience: Duration) {
        self.brake.wait_at_most(patience);
    }

    pub fn is_idle(&self) -> bool {
        self.is_idle
    }

    pub fn canceller(&self) -> Box<dyn Cancel> {
        Box::new(Canceller(Arc::clone(&self.brake)))
    }

    fn submit(&mut self, job: Job) -> Result<()> {
        // After an abandoned call the brake must stay on, until that call has seen it.
        if mem::replace(&mut self.is_idle, false) {
            self.brake.is_pulled.store(false, SeqCst);
        } else {
            self.brake.pull();
        }
        self.jobs.send(job).map_err(|_| stopped())
    }

    /// Runs a job that returns no rows.
    pub async fn call<T: Send + 'static>(&mut self, job: impl FnOnce(&Database) -> T + Send + 'static) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        self.submit(Box::new(move |database| drop(reply.send(job(database)))))?;
        let answer = answer.await.map_err(|_| stopped())?;
        self.is_idle = true;
        Ok(answer)
    }

    /// Runs a job, and passes its rows to `sink`. When the sink has had enough a read stops, and a write runs on.
    pub async fn stream(
        &mut self,
        sink: &mut dyn RowSink,
        job: impl FnOnce(&mut Database, &mut Outbox) -> Result<Affected> + Send + 'static,
    ) -> Result<Affected> {
        let (sender, mut parcels) = mpsc::channel(1);
        self.submit(Box::new(move |database| {
            let mut out = Outbox { parcel: Parcel::default(), since: Instant::now(), sender };
            out.parcel.outcome = Some(job(database, &mut out));
            out.send();
        }))?;
        let mut flow = Flow::Continue;
        loop {
            let Parcel { columns, rows, outcome } = parcels.recv().await.ok_or_else(stopped)?;
            if !columns.is_empty() {
                sink.columns(columns);
            }
            if flow == Flow::Continue {
                flow = rows.deliver(sink);
            }
            let is_cut = flow == Flow::Stop && self.access == Access::Read;
            if let Some(outcome) = outcome {
                self.is_idle = true;
                // What failed past the cut doesn't touch the rows before it, unless the file changed under them.
                return match outcome {
                    Err(error) if is_cut && error.code != Code::ConnectionLost => Ok(Affected::default()),
                    outcome => outcome,
                };
            }
            if is_cut {
                self.brake.pull();
            }
            tokio::task::yield_now().await;
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if !self.is_idle {
            self.brake.pull();
        }
    }
}
