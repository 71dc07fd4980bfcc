//! SSH tunnels, through the system's `ssh`.
//!
//! The near end is a loopback port of this process. Each connection to it gets an `ssh -W`, which speaks over its
//! standard streams, so no `ssh` listens anywhere, and the forwards in the user's config stay off.

mod master;
mod ssh;

use std::collections::HashMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use lazysql_core::driver::{Address, Target, Tunnel};
use lazysql_core::{Error, Result};
use master::Master;
use parking_lot::Mutex;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

/// The tunnels that are open. They close when it is dropped.
#[derive(Default)]
pub(crate) struct Tunnels {
    servers: Mutex<HashMap<Tunnel, Arc<tokio::sync::Mutex<Server>>>>,
    ways: Mutex<HashMap<SocketAddr, Arc<Way>>>,
}

/// What is open to one SSH server.
#[derive(Default)]
struct Server {
    master: Option<Master>,
    entrances: HashMap<Address, (SocketAddr, Arc<Way>)>,
    listeners: JoinSet<()>,
}

/// The way to one address behind an SSH server.
struct Way {
    tunnel: Tunnel,
    address: Address,
    timeout: Duration,
    control: Mutex<Option<PathBuf>>,
    /// What `ssh` said when it last ended with nothing carried.
    failure: Mutex<Option<String>>,
}

impl Tunnels {
    /// The near end of a tunnel to `address`. A login to the SSH server that has died is made again.
    pub async fn open(&self, tunnel: &Tunnel, address: &Address, timeout: Duration) -> Result<SocketAddr> {
        let server = self.servers.lock().entry(tunnel.clone()).or_default().clone();
        let mut server = server.lock().await;
        if !server.master.as_mut().is_some_and(Master::is_alive) {
            server.master = None;
            server.master = Master::start(tunnel, timeout).await?;
        }
        let (entrance, way) = match server.entrances.get(address) {
            Some(open) => open.clone(),
            None => {
                let unusable = |cause| ssh::failure(tunnel, &format!("no local port is free: {cause}"));
                let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(unusable)?;
                let entrance = listener.local_addr().map_err(unusable)?;
                let (tunnel, (control, failure)) = (tunnel.clone(), Default::default());
                let way = Arc::new(Way { tunnel, address: address.clone(), timeout, control, failure });
                server.listeners.spawn(way.clone().serve(listener));
                self.ways.lock().insert(entrance, way.clone());
                server.entrances.entry(address.clone()).or_insert((entrance, way)).clone()
            }
        };
        *way.control.lock() = server.master.as_ref().map(Master::socket);
        *way.failure.lock() = None;
        Ok(entrance)
    }

    /// A driver only sees its socket close. If `ssh` said why, that is the better error.
    pub fn explain(&self, target: &Target, failure: Error) -> Error {
        let Some(way) = target.entrance.and_then(|entrance| self.ways.lock().get(&entrance).cloned()) else {
            return failure;
        };
        let said = way.failure.lock().clone();
        said.map_or(failure, |said| ssh::failure(&way.tunnel, &format!("it can't reach {}: {said}", way.address)))
    }
}

impl Way {
    async fn serve(self: Arc<Self>, listener: TcpListener) {
        let mut carriers = JoinSet::new();
        loop {
            match listener.accept().await {
                Ok((socket, _)) => drop(carriers.spawn(self.clone().carry(socket))),
                // Out of descriptors, most likely.
                Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
            }
            while carriers.try_join_next().is_some() {}
        }
    }

    /// Joins one socket to the address. The failure is recorded before the socket closes.
    async fn carry(self: Arc<Self>, mut socket: TcpStream) {
        let control = self.control.lock().clone();
        let mut options = vec!["-o".into(), "ControlMaster=no".into(), "-W".into(), self.address.to_string().into()];
        options.extend(control.into_iter().flat_map(|socket| ["-S".into(), socket.into_os_string()]));
        let mut command = ssh::command(&["ssh"], options, &self.tunnel, self.timeout);
        let mut child = match command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true).spawn() {
            Ok(child) => child,
            Err(cause) => return *self.failure.lock() = Some(format!("ssh can't be started: {cause}")),
        };
        let (Some(mut input), Some(mut output)) = (child.stdin.take(), child.stdout.take()) else { return };
        let said = ssh::listen(&mut child);
        let _ = socket.set_nodelay(true);
        let (mut from_driver, mut to_driver) = socket.split();
        let send = async move {
            // Closing its input lets `ssh` pass a last message on. The server then hangs up, unless it is busy.
            let _ = tokio::io::copy(&mut from_driver, &mut input).await;
            drop(input);
            tokio::time::sleep(ssh::LINGER).await;
        };
        let received = tokio::select! {
            received = tokio::io::copy(&mut output, &mut to_driver) => received,
            () = send => return,
        };
        if matches!(received, Ok(0)) {
            *self.failure.lock() = Some(said.await).filter(|said| !said.is_empty());
        }
    }
}
