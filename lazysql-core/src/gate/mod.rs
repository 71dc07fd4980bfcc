//! The one path from a request to a database.

mod allowlist;
mod builder;
mod changes;
mod collect;
mod counts;
mod crud;
mod decide;
mod explain;
mod export;
mod grants;
mod guarded;
mod journal;
mod listing;
mod lookup;
mod objects;
mod pool;
mod preview;
mod propose;
mod read;
mod request;
mod ruling;
mod settle;
mod submit;
mod suggest;
mod terse;
mod undo;
mod wait;
mod write;

use std::sync::Arc;

pub use builder::GateBuilder;
pub use decide::{PRODUCTION_CAUTION, user_name};
pub use export::Destination;
pub use grants::{GRANT_LIFETIME, Grant};
pub use listing::Listing;
pub use propose::new_id;
pub use request::{Caller, OnWrite, Request};
pub(crate) use ruling::Ruling;
pub use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::audit::AuditSink;
use crate::config::{Connection, Resolver};
use crate::driver::Registry;
use crate::error::Result;
use crate::policy::Policy;
use crate::review::{Approver, ReviewStore};

/// Runs reads at once, holds writes for a human, and logs both. Clones share everything.
#[derive(Clone)]
pub struct Gate(Arc<Shared>);

struct Shared {
    registry: Registry,
    resolver: Box<dyn Resolver>,
    policy: Box<dyn Policy>,
    store: Box<dyn ReviewStore>,
    audit: Box<dyn AuditSink>,
    approvers: Vec<Box<dyn Approver>>,
    on_warning: Arc<dyn Fn(&str) + Send + Sync>,
    direct_targets: bool,
    /// What a human must put before `lazysql apply` to see this gate's reviews.
    apply_prefix: String,
    /// What they type for `lazysql`.
    command: String,
    grants: grants::Grants,
    pools: pool::Pools,
    own_reviews: wait::OwnReviews,
    /// Work that must end before the process does: running writes, withdrawals, cancellations.
    tasks: TaskTracker,
    closing: CancellationToken,
}

impl Gate {
    /// Starts building a gate with these drivers.
    pub fn builder(registry: Registry) -> GateBuilder {
        GateBuilder::new(registry)
    }

    /// The drivers.
    pub fn registry(&self) -> &Registry {
        &self.0.registry
    }

    /// The connections that callers can use. No database is touched.
    pub fn connections(&self) -> Result<Vec<Connection>> {
        self.0.resolver.config()?.usable(&self.0.registry)
    }

    /// Fails if the config, or the one URL given in its place, can't be read. No connection is looked at further.
    pub fn check_config(&self) -> Result<()> {
        let config = self.0.resolver.config()?;
        config.environment.url.iter().try_for_each(|url| self.0.registry.parse_fixed(url).map(drop))
    }

    /// The connection that a request with this `connection` would use.
    pub fn connection(&self, name: Option<&str>) -> Result<Connection> {
        self.0.resolver.config()?.select(name, self.0.direct_targets, &self.0.registry)
    }

    /// Cancels running reads, withdraws the reviews that callers wait for, and lets running writes finish.
    pub async fn shutdown(&self) {
        self.0.closing.cancel();
        self.0.tasks.close();
        self.0.tasks.wait().await;
        self.0.pools.clear();
    }
}
