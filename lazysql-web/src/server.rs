//! The listener, on this machine only.

use std::net::Ipv4Addr;
use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::serve::ListenerExt;
use axum::{Router, middleware};
use lazysql_connections::Connections;
use lazysql_core::classify::MAX_SQL_BYTES;
use lazysql_core::config::Environment;
use lazysql_core::gate::Gate;
use lazysql_core::{Code, Error, Result};
use tokio::net::TcpListener;

use crate::api::console::{Console, Parts};
use crate::api::{self, Api};
use crate::assets;
use crate::browser::Launcher;
use crate::desk::Desk;
use crate::guard::{self, Guard};
use crate::preferences::Preferences;

const DEFAULT_PORT: u16 = 4788;

pub(crate) struct Server {
    pub(crate) api: Api,
    pub(crate) console: Option<Console>,
    pub(crate) launcher: Launcher,
}

impl Server {
    pub(crate) async fn start(gate: Gate, environment: &Environment, connections: Option<Connections>) -> Result<Self> {
        let failed = |cause: std::io::Error| {
            Error::new(Code::InvalidConfig, format!("can't serve the pages: {cause}")).help("check LAZY_SQL_PORT")
        };
        // Every AI tool's process has the same variable, so a port that is taken is no error.
        let listener = match TcpListener::bind((Ipv4Addr::LOCALHOST, environment.port.unwrap_or(DEFAULT_PORT))).await {
            Ok(listener) => listener,
            Err(_) => TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(failed)?,
        };
        let guard = Arc::new(Guard::new(listener.local_addr().map_err(failed)?.port())?);
        let launcher = Launcher::new(environment.data_dir()?, guard.clone());
        let api = Api { gate: gate.clone(), desk: Arc::new(Desk::default()) };
        let console = connections.map(|connections| Parts::new(gate, connections, environment)).transpose()?;
        let console_routes = console.clone().map(|console| api::console::routes().with_state(console));
        let app = Router::new()
            .nest("/api", api::routes().with_state(api.clone()).merge(console_routes.unwrap_or_default()))
            .merge(assets::routes(Preferences::file(&environment.data_dir()?)))
            // Room for the largest SQL, escaped.
            .layer(DefaultBodyLimit::max(8 * MAX_SQL_BYTES))
            .layer(middleware::from_fn_with_state(guard, guard::check));
        tokio::spawn(axum::serve(listener.tap_io(|stream| drop(stream.set_nodelay(true))), app).into_future());
        Ok(Self { api, console, launcher })
    }
}
