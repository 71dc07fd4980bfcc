//! A MariaDB that one test starts for itself, to change what a shared server must keep.

use std::fs;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::time::Duration;

use mysql_async::{Conn, Opts};
use tempfile::TempDir;

const NOBODY: u32 = 65534;

/// The commands that make a data folder, and that serve it.
const MARIADB: [&str; 2] = [
    "mariadb-install-db $files --innodb-log-file-size=4M --auth-root-authentication-method=normal --skip-test-db",
    "mariadbd $files --innodb-log-file-size=4M",
];
const MYSQL: [&str; 2] = [
    r#""$LAZY_SQL_TEST_MYSQLD" $files --initialize-insecure"#,
    r#""$LAZY_SQL_TEST_MYSQLD" $files --mysqlx=OFF --skip-log-bin --gtid-mode=OFF --enforce-gtid-consistency=OFF"#,
];

/// Runs a script in `dir`, never as root.
fn shell(dir: &TempDir, script: &str) -> Child {
    let mut command = Command::new("sh");
    if [0, NOBODY].contains(&dir.path().metadata().unwrap().uid()) {
        chown(dir.path(), Some(NOBODY), Some(NOBODY)).unwrap();
        command.uid(NOBODY).gid(NOBODY);
    }
    command.args(["-c", script]).current_dir(dir).spawn().unwrap()
}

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
        let keys = r#"key() { n=$1; shift; openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=$n -keyout $n.key -out $n.crt "$@"; }
            signed() { key "$@" -CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE; }
            key ca; key other; signed nameless; signed client; signed server -addext subjectAltName=IP:127.0.0.1"#;
        Self::run(&format!("{keys}\n{}", MARIADB[0]), &format!("{} {options}", MARIADB[1])).await
    }

    /// One without certificates, or MySQL where `LAZY_SQL_TEST_MYSQLD` gives the path of its `mysqld`.
    pub async fn plain() -> Self {
        let [install, serve] = if std::env::var_os("LAZY_SQL_TEST_MYSQLD").is_some() { MYSQL } else { MARIADB };
        Self::run(install, serve).await
    }

    async fn run(install: &str, serve: &str) -> Self {
        let dir = tempfile::tempdir_in("/tmp").unwrap();
        let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let start =
            r#"set -e; exec >>log 2>&1; PATH=$PATH:/usr/sbin; files="--no-defaults --datadir=$PWD/data --tmpdir=$PWD""#;
        let command = format!(r#"{start}; exec {serve} --bind-address=127.0.0.1 --port={port} --socket="$PWD/socket""#);
        let process = shell(&dir, &format!("{start}; {install}; {command}"));
        let mut server = Self { port, dir, process, command };
        server.until_up().await;
        server
    }

    /// Stops it at once, as a crash would.
    pub fn stop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }

    pub async fn start_again(&mut self) {
        self.process = shell(&self.dir, &self.command);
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
