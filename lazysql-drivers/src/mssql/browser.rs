//! Asks a SQL Browser which instances its machine has.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use futures_util::future::select_ok;
use tokio::net::{UdpSocket, lookup_host};

pub(super) const PORT: u16 = 1434;

/// A datagram can be lost, so the question is asked again after this long.
const PATIENCE: Duration = Duration::from_millis(700);
const ATTEMPTS: usize = 3;

/// One instance, with its TCP port if it has one.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Instance {
    pub name: String,
    pub port: Option<u16>,
}

/// The port of a named instance.
pub(super) async fn port_of(host: &str, browser: u16, name: &str) -> io::Result<u16> {
    let question = [&[4], name.as_bytes(), &[0]].concat();
    let asks: Vec<_> = lookup_host((host, browser)).await?.map(|address| Box::pin(ask(address, &question))).collect();
    if asks.is_empty() {
        return Err(io::ErrorKind::HostUnreachable.into());
    }
    let instance = select_ok(asks).await?.0.into_iter().find(|instance| instance.name.eq_ignore_ascii_case(name));
    instance.and_then(|instance| instance.port).ok_or_else(|| io::Error::other("it lists no TCP port for it"))
}

/// Every instance that this machine's Browser knows.
pub(super) async fn list(browser: u16) -> io::Result<Vec<Instance>> {
    ask((Ipv4Addr::LOCALHOST, browser).into(), &[3]).await
}

async fn ask(browser: SocketAddr, question: &[u8]) -> io::Result<Vec<Instance>> {
    let any = if browser.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
    let socket = UdpSocket::bind(SocketAddr::new(any, 0)).await?;
    socket.connect(browser).await?;
    let mut answer = vec![0; 1 << 16];
    for _ in 0..ATTEMPTS {
        socket.send(question).await?;
        if let Ok(length) = tokio::time::timeout(PATIENCE, socket.recv(&mut answer)).await {
            return Ok(read(&answer[..length?]));
        }
    }
    Err(io::Error::new(io::ErrorKind::TimedOut, "it didn't answer"))
}

/// After a mark and a length, each instance is `key;value;…;;`.
fn read(answer: &[u8]) -> Vec<Instance> {
    let [5, _, _, text @ ..] = answer else { return Vec::new() };
    let instance = |text: &str| {
        let words: Vec<_> = text.split(';').collect();
        let value =
            |key: &str| words.chunks_exact(2).find(|pair| pair[0].eq_ignore_ascii_case(key)).map(|pair| pair[1]);
        Some(Instance {
            name: value("InstanceName")?.to_owned(),
            port: value("tcp").and_then(|port| port.parse().ok()),
        })
    };
    String::from_utf8_lossy(text).split(";;").filter_map(instance).collect()
}
