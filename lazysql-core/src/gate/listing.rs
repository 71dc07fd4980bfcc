//! Tells a caller which connections it can use.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use serde_json::{Value as Json, json};
use tokio::sync::Semaphore;

use super::{Caller, Gate, Request};
use crate::config::{Connection, Discovery};
use crate::driver::{Access, Address, Reach};
use crate::error::{Code, Error, Result};
use crate::response::Response;
use crate::text;

/// The most connections that one call tests, and so lists.
const MOST_TESTED: usize = 100;
/// The most logins at once at one address, whose server has other clients too.
const LOGINS_AT_ONCE: usize = 8;
/// How long a listing waits for a scan that nobody asked for.
const UNASKED_SCAN: Duration = Duration::from_millis(300);

/// What [`Gate::list_connections`] does besides listing.
#[derive(Debug, Clone, Copy, Default)]
pub struct Listing {
    /// Log in to each connection, all at once and each within its connect timeout.
    pub test: bool,
    /// First close the idle sessions, forget what is cached about their databases, and scan this machine again.
    pub refresh: bool,
}

impl Gate {
    /// The usable connections, the version and the config's paths, as a logged answer within the size limit.
    ///
    /// No database is touched, unless [`Listing::test`] asks for it.
    pub async fn list_connections(&self, caller: Caller, listing: Listing) -> Response {
        let began = Instant::now();
        let cancelled = || Err(Error::new(Code::Cancelled, "the call was cancelled").help("nothing changed"));
        let response = tokio::select! {
            biased;
            response = self.listing(&caller, listing) => response,
            () = caller.cancel.cancelled() => cancelled(),
            () = self.0.closing.cancelled() => cancelled(),
        };
        let response = response.unwrap_or_else(Response::from);
        self.answer_call(&Request { caller, ..Request::default() }, None, began, response).await
    }

    async fn listing(&self, caller: &Caller, listing: Listing) -> Result<Response> {
        if listing.refresh {
            self.0.pools.clear();
        }
        let config = self.0.resolver.config()?;
        let unusable = match Discovery::of(&config.environment) {
            Some(discovery) => self.unusable_servers(discovery, listing.refresh).await?,
            None => Vec::new(),
        };
        let mut connections = config.usable(&self.0.registry)?;
        let total = connections.len();
        if listing.test {
            connections.truncate(MOST_TESTED);
        }
        let mut listed: Vec<_> = connections.iter().map(describe).collect();
        if listing.test {
            for (entry, outcome) in listed.iter_mut().zip(self.try_logins(&connections).await) {
                entry["ok"] = outcome.is_ok().into();
                match outcome {
                    Ok(server) => entry["server"] = server.into(),
                    Err(error) => entry["error"] = text::excerpt(&error.to_string(), 400).into(),
                }
            }
        }

        let paths: Vec<_> = self.0.resolver.paths().iter().map(|path| path.display().to_string()).collect();
        // A tenth is left for news of earlier reviews.
        let limit = config.environment.limits.response_chars() * 9 / 10;
        loop {
            let mut response = answer(&paths, &listed, total);
            response.fields.extend((!unusable.is_empty()).then(|| ("local".to_owned(), unusable.clone().into())));
            let chars = response.clone().rendered(caller.format, usize::MAX).text.chars().count();
            if chars <= limit || listed.is_empty() {
                return Ok(response);
            }
            listed.truncate(listed.len() * limit / chars);
        }
    }

    /// Scans if that is due, and lists the servers that were found but can't be used.
    async fn unusable_servers(&self, discovery: Discovery, refresh: bool) -> Result<Vec<Json>> {
        if refresh {
            discovery.scan(&self.0.registry).await?;
        } else if cfg!(windows) && discovery.known().is_none() {
            // Only Windows has a login that needs no password, so elsewhere a scan finds nothing to use.
            let (discovery, registry) = (discovery.clone(), self.0.registry.clone());
            let scan = tokio::spawn(async move { discovery.scan(&registry).await });
            let _ = tokio::time::timeout(UNASKED_SCAN, scan).await;
        }
        let unusable = discovery.known().into_iter().flatten().filter(|instance| instance.status != Reach::Ok);
        Ok(unusable
            .map(|it| json!({"name": it.full_name(), "engine": it.target.driver, "status": it.status}))
            .collect())
    }

    /// Each connection's server version, or why there was no login.
    async fn try_logins(&self, connections: &[Connection]) -> Vec<Result<String>> {
        let turns: HashMap<_, _> =
            connections.iter().map(|connection| (&connection.target.address, Semaphore::new(LOGINS_AT_ONCE))).collect();
        let try_login = async |connection: &Connection| {
            let (address, timeout) = (&connection.target.address, connection.limits.connect_timeout());
            let login = async {
                let _turn = turns[address].acquire().await;
                Ok(self.connect(connection, Access::Read).await?.server().version.clone())
            };
            tokio::time::timeout(timeout, login).await.unwrap_or_else(|_| Err(address.no_login_within(timeout)))
        };
        let mut logins = Vec::new();
        for connection in connections {
            logins.push(try_login(connection));
        }
        join_all(logins).await
    }
}

fn answer(paths: &[String], listed: &[Json], total: usize) -> Response {
    let mut response = Response::default();
    let mut add = |name: &str, value: Json| response.fields.insert(name.to_owned(), value);
    add("version", env!("CARGO_PKG_VERSION").into());
    add("config", paths.into());
    if listed.len() < total {
        add("truncated", true.into());
        add("total", total.into());
    }
    add("connections", listed.into());
    response.note = (listed.len() < total)
        .then(|| "The others work by name too, and a name that is nearly right gets suggestions.".to_owned());
    response
}

fn describe(connection: &Connection) -> Json {
    let database = match &connection.target.address {
        Address::File(path) => path.file_name().map(|name| name.to_string_lossy().into_owned()),
        _ => connection.target.database.clone(),
    };
    json!({"name": connection.name, "engine": connection.target.driver, "database": database, "readOnly": connection.read_only})
}
