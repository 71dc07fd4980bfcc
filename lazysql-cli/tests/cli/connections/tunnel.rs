//! Tunnels through a real `sshd`.
#![cfg(target_os = "linux")]

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command};

use serde_json::json;

use super::own_server::Server;
use super::secrets::Keyring;
use super::{CANARY, administer};
use crate::harness::{Home, Mcp, has, review_id, server_url, until};

/// An SSH server that the home knows as `bastion`, and as `inner` by way of itself.
struct Bastion(Child);

impl Bastion {
    fn start(home: Home) -> (Self, Home) {
        let path = |name: &str| home.path(name).display().to_string();
        for key in ["host", "user"] {
            assert!(
                Command::new("ssh-keygen")
                    .args(["-qt", "ed25519", "-N", "", "-f", &path(key)])
                    .status()
                    .unwrap()
                    .success()
            );
        }
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let (host, user, known) = (path("host"), path("user"), path("known_hosts"));
        let server = format!(
            "ListenAddress 127.0.0.1:{port}\nHostKey {host}\nAuthorizedKeysFile {user}.pub\nStrictModes no\nPidFile none"
        );
        home.write("known_hosts", format!("[127.0.0.1]:{port} {}", fs::read_to_string(path("host.pub")).unwrap()));
        home.write(
            "ssh_config",
            format!(
                "Host inner\nProxyJump bastion\nHost *\nHostName 127.0.0.1\nPort {port}\nIdentityFile {user}\n\
                 IdentitiesOnly yes\nUserKnownHostsFile {known}\nLocalForward {port} 127.0.0.1:1\nExitOnForwardFailure yes"
            ),
        );
        // ssh finds its config by the user's account, whatever HOME is.
        let script = format!(
            "#!/bin/sh\necho \"$@\" >> {}\nexec /usr/bin/ssh -F {} \"$@\"",
            path("arguments"),
            path("ssh_config")
        );
        fs::set_permissions(home.write("bin/ssh", script), fs::Permissions::from_mode(0o700)).unwrap();
        // Only root's sshd needs this, and only root can make it.
        let _ = fs::create_dir_all("/run/sshd");
        let mut sshd = Command::new("/usr/sbin/sshd");
        sshd.args(["-D", "-E", &path("sshd.log"), "-f"]).arg(home.write("sshd_config", server));
        let own = Self(sshd.spawn().expect("this test needs sshd; run scripts/test"));
        until("sshd listened", || TcpStream::connect(("127.0.0.1", port)).is_ok());
        let search_path = format!("{}:/usr/bin:/bin", path("bin"));
        (own, home.env("PATH", &search_path))
    }
}

impl Drop for Bastion {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

/// The ids and arguments of the `ssh`s that lazysql started in this home.
fn clients(home: &Home) -> Vec<(String, String)> {
    let config = home.path("ssh_config").display().to_string();
    let process = |entry: fs::DirEntry| {
        Some((entry.file_name().into_string().ok()?, fs::read_to_string(entry.path().join("cmdline")).ok()?))
    };
    fs::read_dir("/proc").unwrap().flatten().filter_map(process).filter(|(_, line)| line.contains(&config)).collect()
}

#[test]
fn a_query_reaches_postgres_over_verified_tls_and_its_password_shows_nowhere() {
    let server = Server::postgres(
        "hostssl all app 127.0.0.1/32 scram-sha-256\nhost all postgres 127.0.0.1/32 trust",
        Some("server"),
    );
    let admin = format!("postgres://postgres@127.0.0.1:{}/postgres", server.port);
    let login = format!(
        "CREATE ROLE app LOGIN PASSWORD '{}'; CREATE TABLE t (n int); GRANT ALL ON t TO app",
        CANARY.replace('\'', "''")
    );
    administer(&admin, &login);
    let (_keyring, home) = Keyring::start(Home::empty());
    let (_bastion, home) = Bastion::start(home);
    let add = |name, host: &str, ssh| {
        let url = format!("postgres://app@{host}:{}/postgres?sslrootcert={}", server.port, server.path("ca.crt"));
        home.pipe(&["connection", "add", name, &url, "--ssh", ssh, "--password-stdin"], CANARY.as_bytes())
    };
    let mut said = vec![add("prod", "127.0.0.1", "inner").exits(0).says("encrypted")];
    said.push(
        home.run(&["query", "prod", "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"]).exits(0).says("true"),
    );
    let id = review_id(&home.json(&["propose", "prod", "INSERT INTO t VALUES (1)"]));
    said.push(home.approve(&id).exits(0).says("via ssh inner"));
    // The certificate names 127.0.0.1, as does the tunnel's near end, but not this host.
    said.push(add("named", "localhost", "bastion").exits(1).says("TLS"));
    let arguments = fs::read_to_string(home.path("arguments")).unwrap();
    assert!(arguments.contains(&format!("-W localhost:{}", server.port)), "{arguments}");
    assert!(!format!("{said:?}{arguments}{}", home.stored_text()).contains("canary"));
    until("every ssh ended", || clients(&home).is_empty());
}

#[test]
fn a_tunnel_carries_a_cancel_is_reopened_and_dies_with_its_process() {
    for (variable, sleep, column, running) in [
        (
            "LAZY_SQL_TEST_POSTGRES_URL",
            "pg_sleep",
            "query",
            "SELECT count(*) FROM pg_stat_activity WHERE state = 'active' AND query",
        ),
        ("LAZY_SQL_TEST_MYSQL_URL", "sleep", "info", "SELECT count(*) FROM information_schema.processlist WHERE info"),
    ] {
        let (_bastion, home) = Bastion::start(Home::empty());
        let (url, slow) = (server_url(variable), format!("SELECT {sleep}(28.{})", fastrand::u32(..)));
        let running = || {
            home.json(&[
                "query",
                &url,
                &format!("{running} LIKE concat('%{slow}', '%') AND {column} NOT LIKE '%concat%'"),
            ])["rows"][0][0]
                == 1
        };
        home.config(&format!("[db.far]\nurl = '{url}'\nssh = 'bastion'"));
        home.run(&["query", "far", "SELECT 1"]).exits(0);
        let mut mcp = Mcp::start(&home, &[]);
        let (call, began) = (mcp.begin("query", json!({"sql": slow})), std::time::Instant::now());
        until("the query ran", running);
        mcp.notify("notifications/cancelled", json!({"requestId": call}));
        until("the query stopped", || !running());
        assert!(began.elapsed().as_secs() < 27, "it ran to its end");

        has(&mcp.call("query", json!({"sql": "SELECT 1"})), json!({"rows": [[1]]}));
        let (master, _) = clients(&home).into_iter().find(|(_, line)| line.contains("\0-M\0")).unwrap();
        Command::new("sh").args(["-c", &format!("kill -9 {master}")]).status().unwrap();
        until("the tunnel died", || clients(&home).is_empty());
        has(&mcp.call("query", json!({"sql": "SELECT 2"})), json!({"rows": [[2]]}));

        mcp.begin("query", json!({"sql": slow}));
        until("the query ran again", running);
        let killed = std::time::Instant::now();
        mcp.child.kill().unwrap();
        until("every ssh ended", || clients(&home).is_empty());
        assert!(killed.elapsed().as_secs() < 20, "ssh waited for the query");
    }
}

#[test]
fn a_failed_tunnel_says_why_and_asks_nothing() {
    let (_bastion, home) = Bastion::start(Home::empty());
    home.config("[db.a]\nurl = 'postgres://u@127.0.0.1:1/d'\nssh = 'bastion'\n[db.b]\nurl = 'mysql://u@127.0.0.1:1/d'\nssh = 'inner'");
    for name in ["a", "b"] {
        home.run(&["query", name, "SELECT 1"]).exits(1).says("can't reach 127.0.0.1:1");
    }
    home.write("known_hosts", "");
    for name in ["a", "b"] {
        let ran = crate::harness::Terminal::run(&home, &["query", name, "SELECT 1"]).finish().exits(1);
        assert!(!ran.says("Host key verification failed").out.contains("yes/no"));
    }
}
