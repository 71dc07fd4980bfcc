//! Servers that one test starts for itself: PostgreSQL with certificates, and PgBouncer.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use tempfile::TempDir;
use url::Url;

/// Neither server will run as root.
const NOBODY: u32 = 65534;

pub struct Server {
    pub port: u16,
    dir: TempDir,
    /// The user to run as, if not our own.
    user: Option<u32>,
    process: Option<Child>,
}

impl Server {
    /// PostgreSQL with the given pg_hba.conf. `server.crt` names only 127.0.0.1, `client.crt` names `postgres`, and
    /// `ca.crt` signed both. `self.crt` and `other.crt` signed themselves, and `old.crt` has no extensions.
    /// It presents `certificate`.
    pub fn postgres(rules: &str, certificate: Option<&str>) -> Self {
        let mut server = Self::new();
        server.run("initdb", "-D data --username=postgres --encoding=UTF8 --no-locale --no-sync");
        fs::write(server.path("data/pg_hba.conf"), rules).unwrap();
        let mut settings = format!("listen_addresses = '127.0.0.1'\nunix_socket_directories = '{}'\n", server.path(""));
        if let Some(name) = certificate {
            let signed = "-CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE";
            let address = "-addext subjectAltName=IP:127.0.0.1";
            server.certify("ca", "ca", "");
            server.certify("other", "other", "");
            server.certify("self", "self", address);
            server.certify("server", "server", &format!("{signed} {address}"));
            server.certify("client", "postgres", signed);
            server.run("openssl", "req -new -key server.key -subj /CN=old -out old.csr");
            server.run("openssl", "x509 -req -in old.csr -CA ca.crt -CAkey ca.key -out old.crt");
            server.run("openssl", "pkey -in server.key -out old.key");
            settings += &format!(
                "ssl = on\nssl_ca_file = '../ca.crt'\nssl_cert_file = '../{name}.crt'\nssl_key_file = '../{name}.key'\n"
            );
        }
        fs::write(server.path("data/postgresql.conf"), settings + "fsync = off\n").unwrap();
        server.start_postgres();
        server
    }

    /// PgBouncer in transaction mode, whose clients all share one connection to the database at `url`.
    pub fn pgbouncer(url: &Url) -> Self {
        let mut server = Self::new();
        let password =
            url.password().map(|password| percent_encoding::percent_decode_str(password).decode_utf8_lossy());
        let settings = format!(
            "[databases]\npooled = host={} port={} dbname={} user={} {}\n\
             [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {}\nunix_socket_dir =\nauth_type = any\n\
             pool_mode = transaction\ndefault_pool_size = 1\nserver_tls_sslmode = prefer\n",
            url.host_str().unwrap(),
            url.port().unwrap_or(5432),
            &url.path()[1..],
            url.username(),
            password.map(|password| format!("password='{password}'")).unwrap_or_default(),
            server.port,
        );
        fs::write(server.path("pgbouncer.ini"), settings).unwrap();
        server.start("pgbouncer", "pgbouncer.ini", "process up");
        server
    }

    pub fn path(&self, name: &str) -> String {
        self.dir.path().join(name).display().to_string()
    }

    pub fn start_postgres(&mut self) {
        self.start("postgres", &format!("-D data -p {}", self.port), "ready to accept connections");
    }

    /// Stops it at once, as a crash would.
    pub fn stop(&mut self) {
        if let Some(mut process) = self.process.take() {
            // PostgreSQL ends its own children on SIGQUIT, which it can't on the SIGKILL that std sends.
            // PgBouncer gets SIGTERM too, since a background job inherits SIGQUIT as ignored.
            let _ = Command::new("sh").args(["-c", &format!("kill -QUIT {0}; kill -TERM {0}", process.id())]).status();
            let _ = process.wait();
        }
    }

    fn new() -> Self {
        let dir = tempfile::tempdir_in("/tmp").unwrap();
        let user = (dir.path().metadata().unwrap().uid() == 0).then_some(NOBODY);
        chown(dir.path(), user, user).unwrap();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        Self { port, dir, user, process: None }
    }

    fn certify(&self, file: &str, name: &str, rest: &str) {
        let key = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes";
        self.run("openssl", &format!("req -x509 {key} -subj /CN={name} -keyout {file}.key -out {file}.crt {rest}"));
    }

    fn run(&self, program: &str, arguments: &str) {
        let output = self.command(program, arguments).output().unwrap();
        assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
    }

    fn start(&mut self, program: &str, arguments: &str, ready: &str) {
        let log = fs::File::create(self.path("log")).unwrap();
        self.process = Some(self.command(program, arguments).stderr(log).spawn().unwrap());
        let deadline = Instant::now() + Duration::from_secs(60);
        loop {
            let log = fs::read_to_string(self.path("log")).unwrap();
            if log.contains(ready) {
                return;
            }
            let is_running = self.process.as_mut().unwrap().try_wait().unwrap().is_none();
            assert!(is_running && Instant::now() < deadline, "{program} didn't start:\n{log}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(find(program));
        command.args(arguments.split_whitespace()).current_dir(self.dir.path()).env("LC_ALL", "C");
        if let Some(user) = self.user {
            command.uid(user).gid(user);
        }
        command
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop();
    }
}

/// Looks on PATH, and then where Debian keeps servers.
fn find(program: &str) -> PathBuf {
    let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let debian =
        versions.map(|version| version.path().join("bin")).max().into_iter().chain([Path::new("/usr/sbin").into()]);
    let path = std::env::var_os("PATH").unwrap_or_default();
    let found = std::env::split_paths(&path).chain(debian).map(|dir| dir.join(program)).find(|path| path.is_file());
    found.unwrap_or_else(|| panic!("this test needs `{program}`; run scripts/test, which installs it"))
}
