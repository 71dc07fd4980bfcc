//! TLS, redirects, tokens and named instances, on Microsoft's mock. It takes any login, and runs no SQL.

use std::process::Command;

use lazysql::driver::{Access, Session};
use lazysql::{Code, Result};
use tempfile::TempDir;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, UdpSocket};

use super::stand_in::StandIn;

fn mock(arguments: &[&str]) -> StandIn {
    StandIn::start("mssql-mock-tds", arguments)
}

async fn connect(text: &str) -> Result<Box<dyn Session>> {
    let registry = lazysql::drivers::registry();
    let target = registry.parse(text)?;
    registry.driver(&target)?.connect(&target, Access::Read).await
}

async fn is_encrypted(text: &str) -> bool {
    let mut session = connect(text).await.unwrap_or_else(|error| panic!("{text}: {error}"));
    session.login().await.unwrap().encrypted.unwrap()
}

async fn refusal(text: &str) -> String {
    let error = connect(text).await.err().unwrap_or_else(|| panic!("{text} connected"));
    assert_eq!(error.code, Code::ConnectionFailed);
    error.to_string()
}

/// A mock with a certificate for `localhost`, signed by `ca.pem` and not by `other.pem`.
fn with_tls(mode: &str) -> (StandIn, TempDir) {
    let dir = tempfile::tempdir().unwrap();
    let signed = "-CA ca.pem -CAkey ca.key -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:false";
    for (name, more) in [("ca", ""), ("other", ""), ("server", signed)] {
        openssl(
            &dir,
            &format!("req -x509 -newkey rsa:2048 -nodes -keyout {name}.key -out {name}.pem -subj /CN={name} {more}"),
        );
    }
    (serve_tls(mode, &dir), dir)
}

fn openssl(dir: &TempDir, line: &str) {
    let made = Command::new("openssl").args(line.split_whitespace()).current_dir(dir).output().unwrap();
    assert!(made.status.success(), "{made:?}");
}

fn serve_tls(mode: &str, dir: &TempDir) -> StandIn {
    let [certificate, key] = ["server.pem", "server.key"].map(|name| dir.path().join(name).display().to_string());
    mock(&["--tls-mode", mode, "--cert", &certificate, "--key", &key])
}

#[tokio::test]
async fn tls_checks_what_its_mode_says_in_both_forms() {
    for (mode, option) in [("optional", "UID=sa"), ("strict", "UID=sa;Encrypt=strict")] {
        let (server, dir) = with_tls(mode);
        let text = |more: &str| {
            let more = more.replace("DIR", &dir.path().display().to_string());
            format!("Server=127.0.0.1,{};{option};PWD=x;{more}", server.port)
        };
        assert!(is_encrypted(&text("sslmode=require")).await);
        assert!(is_encrypted(&text("sslmode=verify-ca;sslrootcert=DIR/ca.pem")).await);
        assert!(is_encrypted(&text("sslrootcert=DIR/ca.pem;HostNameInCertificate=localhost")).await);
        assert!(refusal(&text("sslrootcert=DIR/ca.pem")).await.contains("sslmode=verify-ca"));
        assert!(refusal(&text("sslmode=verify-ca;sslrootcert=DIR/other.pem")).await.contains("signed"));
        assert!(refusal(&text("sslmode=verify-full")).await.contains("sslrootcert=FILE"));
    }
}

#[tokio::test]
async fn a_version_1_certificate_is_good_enough_to_encrypt() {
    let dir = tempfile::tempdir().unwrap();
    openssl(&dir, "req -new -newkey rsa:2048 -nodes -keyout server.key -out request.pem -subj /CN=fallback");
    openssl(&dir, "x509 -req -in request.pem -signkey server.key -out server.pem");
    let server = serve_tls("optional", &dir);
    assert!(is_encrypted(&format!("{}?sslmode=require", server.url())).await);
}

#[cfg(unix)]
#[tokio::test]
async fn another_machine_is_verified() {
    let (server, dir) = with_tls("optional");
    let ca = dir.path().join("ca.pem").display().to_string();
    crate::servers::another_machine_is_verified("mssql://sa:x", server.port, &ca).await;
}

#[tokio::test]
async fn no_login_goes_unencrypted_where_tls_is_demanded() {
    let server = mock(&[]);
    assert!(refusal(&format!("{}?encrypt=true", server.url())).await.contains("offers no TLS"));
    assert!(!is_encrypted(&format!("{}?encrypt=false", server.url())).await);
}

#[tokio::test]
async fn a_redirect_is_followed() {
    let real = StandIn::emulator();
    let gateway = mock(&["--redirect-host", "127.0.0.1", "--redirect-port", &real.port.to_string()]);
    assert!(connect(&gateway.url()).await.unwrap().server().version.contains("iridium"));
}

#[tokio::test]
async fn a_token_logs_in() {
    let (server, _dir) = with_tls("optional");
    let text = format!("Server=127.0.0.1,{};TrustServerCertificate=yes;Authentication=token", server.port);
    assert!(is_encrypted(&format!("{text};PWD={}", "eyJ0".repeat(200))).await);
    assert!(refusal(&text).await.contains("no access token"));
}

/// A SQL Browser that lists these instances, and its port.
async fn browser(instances: &[(&str, u16)]) -> u16 {
    let socket = UdpSocket::bind("127.0.0.1:0").await.unwrap();
    let entry = |(name, port): &(&str, u16)| format!("ServerName;BOX;InstanceName;{name};IsClustered;No;tcp;{port};;");
    let (text, port): (String, _) = (instances.iter().map(entry).collect(), socket.local_addr().unwrap().port());
    let answer = [&[5][..], &(text.len() as u16).to_le_bytes(), text.as_bytes()].concat();
    tokio::spawn(async move {
        while let Ok((_, asker)) = socket.recv_from(&mut [0; 64]).await {
            socket.send_to(&answer, asker).await.unwrap();
        }
    });
    port
}

#[tokio::test]
async fn the_browser_gives_a_named_instance_s_port() {
    let server = StandIn::emulator();
    let port = browser(&[("DEV", server.port)]).await;
    let text = |instance| format!(r"Server=127.0.0.1\{instance},{port};browser=yes;UID=sa;PWD=Test-12345");
    assert!(connect(&text("dev")).await.unwrap().server().superuser);
    assert!(refusal(&text("other")).await.contains("can't find the instance OTHER"));
}

#[tokio::test]
async fn another_protocol_is_named_at_once() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    let url = format!("mssql://sa:canary7@{address}");
    let (message, _socket) = tokio::join!(refusal(&url), async {
        let (mut socket, _) = listener.accept().await.unwrap();
        socket.write_all(b"SSH-2.0-OpenSSH_9.2\r\n").await.unwrap();
        socket
    });
    assert!(message.contains(&format!("{address}: the other end speaks another protocol")), "{message}");
    assert!(!message.contains("canary7"));
}
