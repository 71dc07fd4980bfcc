//! Finds a server on this machine by its first words, without logging in.

use lazysql_core::driver::{Instance, Probes, Reach, Target};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

/// The driver's server, if the first `N` bytes that its port answers to `hello` are its own.
pub(crate) async fn listening<const N: usize>(
    probes: &Probes,
    driver: &str,
    usual_port: u16,
    hello: &[u8],
    is_own: fn([u8; N]) -> bool,
) -> Option<Instance> {
    let address = Probes::address(probes.port(driver, usual_port)?);
    let exchange = async {
        let (mut socket, mut answer) = (TcpStream::connect(address.to_string()).await?, [0; N]);
        socket.write_all(hello).await?;
        socket.read_exact(&mut answer).await.map(|_| answer)
    };
    is_own(tokio::time::timeout(Probes::PATIENCE, exchange).await.ok()?.ok()?).then(|| Instance {
        name: driver.to_owned(),
        target: Target::new(driver, address),
        status: Reach::NeedsAuth,
        databases: Vec::new(),
    })
}
