//! Reading sessions, opened when first needed and kept for the next call.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use parking_lot::{Mutex, MutexGuard};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::task::TaskTracker;

use super::Gate;
use crate::config::Connection;
use crate::driver::{Access, Session, Target};
use crate::error::{Code, Error, Result};
use crate::vet::Facts;

/// More calls than this at once on one database wait their turn, rather than use up its connections.
const MAX_SESSIONS: usize = 16;
const MAX_POOLS: usize = 64;
const MAX_IDLE_SESSIONS: usize = 4;
/// Routers silently forget quiet connections, and a read on one would hang until its deadline.
const MAX_IDLE_TIME: Duration = Duration::from_secs(180);
const CANCEL_TIMEOUT: Duration = Duration::from_millis(1500);

#[derive(Default)]
pub(super) struct Pools(Mutex<HashMap<Target, Arc<Pool>>>);

pub(super) struct Pool {
    pub(super) facts: Facts,
    idle: Mutex<Vec<(Instant, Box<dyn Session>)>>,
    turns: Arc<Semaphore>,
    superuser: AtomicBool,
}

impl Pools {
    pub(super) fn of(&self, target: &Target) -> Arc<Pool> {
        let mut pools = self.0.lock();
        if let Some(pool) = pools.get(target) {
            return pool.clone();
        }
        // A new target may mean that an old one has left the config.
        let is_crowded = pools.len() >= MAX_POOLS;
        pools.retain(|_, pool| Arc::strong_count(pool) > 1 || !is_crowded && !pool.fresh_sessions().is_empty());
        let turns = Arc::new(Semaphore::new(MAX_SESSIONS));
        let pool = Pool { facts: Facts::default(), idle: Mutex::default(), turns, superuser: AtomicBool::new(false) };
        pools.entry(target.clone()).or_insert(Arc::new(pool)).clone()
    }

    pub(super) fn clear(&self) {
        self.0.lock().clear();
    }
}

impl Pool {
    /// The warning for a login that can do anything, once a session has shown it to be one.
    pub(super) fn superuser_warning(&self, target: &Target) -> Option<String> {
        self.superuser.load(Ordering::Relaxed).then(|| {
            format!(
                "The login `{}` is a superuser, so the server itself stops nothing. Prefer one with fewer privileges.",
                target.user.as_deref().unwrap_or_default()
            )
        })
    }

    fn fresh_sessions(&self) -> MutexGuard<'_, Vec<(Instant, Box<dyn Session>)>> {
        let mut idle = self.idle.lock();
        idle.retain(|(since, session)| since.elapsed() < MAX_IDLE_TIME && session.is_reusable());
        idle
    }
}

/// A reading session on loan. Dropped without [`Lease::give_back`], it is taken to be busy, and is cancelled.
pub(super) struct Lease {
    pub(super) pool: Arc<Pool>,
    pub(super) was_pooled: bool,
    session: Option<Box<dyn Session>>,
    tasks: TaskTracker,
    _turn: Option<OwnedSemaphorePermit>,
}

impl Lease {
    pub(super) fn session(&mut self) -> Result<&mut dyn Session> {
        match &mut self.session {
            Some(session) => Ok(session.as_mut()),
            None => Err(Error::new(Code::ConnectionLost, "the session is closed")),
        }
    }

    pub(super) fn give_back(mut self) {
        let mut idle = self.pool.idle.lock();
        let session = self.session.take().filter(|session| session.is_reusable() && idle.len() < MAX_IDLE_SESSIONS);
        idle.extend(session.map(|session| (Instant::now(), session)));
    }

    /// Closes a dead session, and the idle ones, which a restart has killed too.
    pub(super) fn discard(mut self) {
        self.session = None;
        self.pool.idle.lock().clear();
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let (Some(session), Ok(runtime)) = (self.session.take(), tokio::runtime::Handle::try_current()) else { return };
        let canceller = session.canceller();
        let cancel = async move {
            let _ = tokio::time::timeout(CANCEL_TIMEOUT, canceller.cancel()).await;
            drop(session);
        };
        self.tasks.spawn_on(cancel, &runtime);
    }
}

impl Gate {
    pub(super) async fn lease(&self, connection: &Connection) -> Result<Lease> {
        let pool = self.0.pools.of(&connection.target);
        let turn = pool.turns.clone().acquire_owned().await.ok();
        let pooled = pool.fresh_sessions().pop();
        let was_pooled = pooled.is_some();
        let session = match pooled {
            Some((_, session)) => session,
            None => self.connect(connection, Access::Read).boxed().await?,
        };
        if session.server().superuser
            && !pool.superuser.swap(true, Ordering::Relaxed)
            && let Some(warning) = pool.superuser_warning(&connection.target)
        {
            (self.0.on_warning)(&format!("{}: {warning}", connection.name));
        }
        Ok(Lease { pool, was_pooled, session: Some(session), tasks: self.0.tasks.clone(), _turn: turn })
    }

    pub(super) async fn connect(&self, connection: &Connection, access: Access) -> Result<Box<dyn Session>> {
        let (target, timeout) = (&self.0.resolver.reach(connection).await?, connection.limits.connect_timeout());
        let connecting = self.0.registry.driver(target)?.connect(target, access);
        let connected = tokio::time::timeout(timeout, connecting)
            .await
            .unwrap_or_else(|_| Err(target.address.no_login_within(timeout)));
        connected.map_err(|failure| self.0.resolver.explain(target, failure))
    }
}
