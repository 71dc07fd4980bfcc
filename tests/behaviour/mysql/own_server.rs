//! A MariaDB that one test starts for itself, to change what a shared server must keep.

use std::fs;
use std::process::{Child, Command};
use std::time::Duration;

use mysql_async::{Conn, Opts};
use tempfile::TempDir;

pub struct Server {
    pub port: u16,
    pub dir: TempDir,
    process: Child,
    command: String,
}

impl Server {
    /// Its folder holds `ca.crt`, which signed `server.crt` (for 127.0.0.1), `nameless.crt` and `client.crt`, and the
    /// unrelated `other.crt`.
    pub async fn start(options: &str) -> Self {
        let dir = tempfile::tempdir_in("/tmp").unwrap();
        let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let mariadb =
            r#"--no-defaults --datadir="$PWD/data" --tmpdir="$PWD" --user="$(id -un)" --innodb-log-file-size=4M"#;
        let command = format!(
            r#"exec >>log 2>&1; PATH=$PATH:/usr/sbin
            exec mariadbd {mariadb} --bind-address=127.0.0.1 --port={port} --socket="$PWD/socket" {options}"#
        );
        let script = format!(
            r#"set -e; exec >log 2>&1; PATH=$PATH:/usr/sbin
            key() {{ n=$1; shift; openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=$n -keyout $n.key -out $n.crt "$@"; }}
            signed() {{ key "$@" -CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE; }}
            key ca; key other; signed nameless; signed client; signed server -addext subjectAltName=IP:127.0.0.1
            mariadb-install-db {mariadb} --auth-root-authentication-method=normal --skip-test-db
            {command}"#
        );
        let process = Command::new("sh").args(["-c", &script]).current_dir(&dir).spawn().unwrap();
        let mut server = Self { port, dir, process, command };
        server.until_up().await;
        server
    }

    /// Stops it at once, as a crash would.
    pub fn stop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }

    pub async fn start_again(&mut self) {
        self.process = Command::new("sh").args(["-c", &self.command]).current_dir(&self.dir).spawn().unwrap();
        self.until_up().await;
    }

    async fn until_up(&mut self) {
        while Conn::new(Opts::from_url(&self.admin()).unwrap()).await.is_err() {
            let has_ended = self.process.try_wait().unwrap().is_some();
            assert!(!has_ended, "MariaDB didn't start:\n{}", fs::read_to_string(self.dir.path().join("log")).unwrap());
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }

    /// Root's URL, by the socket.
    pub fn admin(&self) -> String {
        format!("mysql://root@localhost/mysql?socket={}/socket", self.dir.path().display())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop();
    }
}
