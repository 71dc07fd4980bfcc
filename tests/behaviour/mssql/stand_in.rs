//! Programs that speak TDS in place of Microsoft's server. `scripts/install-test-servers` builds them.

use std::hash::{BuildHasher, RandomState};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

/// A server on a loopback port of its own, until it is dropped.
pub struct StandIn {
    pub port: u16,
    child: Child,
}

impl StandIn {
    /// Iridium, which runs a part of T-SQL on one database in memory.
    pub fn emulator() -> Self {
        Self::start("iridium-server", &["--memory", "--no-tls", "--user", "sa", "--password", "Test-12345"])
    }

    pub fn start(program: &str, arguments: &[&str]) -> Self {
        for _ in 0..5 {
            // Below the ports that the system hands to other tests' listeners.
            let mut ports = std::iter::repeat_with(|| 10_000 + (RandomState::new().hash_one(0) % 10_000) as u16);
            let port = ports.find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap();
            let mut command = Command::new(program);
            command.args(["--host", "127.0.0.1", "--port", &port.to_string()]).args(arguments);
            let child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
            let child = child.unwrap_or_else(|cause| panic!("this test needs {program}: run scripts/test ({cause})"));
            let (mut server, deadline) = (Self { port, child }, Instant::now() + Duration::from_secs(60));
            // If it exits, most likely the port was taken meanwhile.
            while server.child.try_wait().unwrap().is_none() && Instant::now() < deadline {
                if TcpStream::connect(("127.0.0.1", port)).is_ok() {
                    return server;
                }
                std::thread::sleep(Duration::from_millis(10));
            }
        }
        panic!("{program} didn't start");
    }

    pub fn url(&self) -> String {
        format!("mssql://sa:Test-12345@127.0.0.1:{}", self.port)
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
