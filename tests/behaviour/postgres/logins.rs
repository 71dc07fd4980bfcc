//! Passwords, sockets and TLS, each on a server of its own.

use lazysql::driver::Access;
use lazysql::gate::Request;
use serde_json::{Value as Json, json};

use super::Postgres;
use super::own_server::Server;
use crate::harness::{Client, Engine, has, says};

const IS_ENCRYPTED: &str = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()";
const TRUST: &str = "local all all trust\nhost all all 127.0.0.1/32 trust";

/// To the resolver this is 127.0.0.1, and to lazysql the name of another machine.
const SEEMS_REMOTE: &str = "0x7f000001";

async fn ask(server: &Server, login: &str, options: &str) -> Json {
    let options = options.replace("DIR/", &server.path(""));
    Client::new(&format!("postgres://{login}:{}/postgres?{options}", server.port)).read(IS_ENCRYPTED).await
}

/// Asserts whether the connection is encrypted, or that it fails with this advice.
async fn expect(server: &Server, login: &str, options: &str, expected: Result<bool, &str>) {
    let answer = ask(server, login, options).await;
    match expected {
        Ok(is_encrypted) => assert_eq!(answer["rows"], json!([[is_encrypted]]), "{login}?{options}: {answer}"),
        Err(advice) => {
            assert_eq!(answer["code"], "connection_failed", "{login}?{options}: {answer}");
            says(&answer, advice);
        }
    }
}

#[tokio::test]
async fn each_tls_mode_checks_what_it_promises() {
    let server = Server::postgres(TRUST, Some("server"));
    let (listed, unlisted) = ("postgres@127.0.0.1", "postgres@localhost");
    for (login, options, expected) in [
        (listed, "", Ok(false)),
        (listed, "sslmode=disable", Ok(false)),
        (listed, "sslmode=prefer", Ok(true)),
        (listed, "sslmode=require", Ok(true)),
        (listed, "sslmode=require&sslrootcert=DIR/other.crt", Err("point `sslrootcert` at the CA")),
        (unlisted, "sslmode=verify-ca&sslrootcert=DIR/ca.crt", Ok(true)),
        (listed, "sslmode=verify-ca&sslrootcert=DIR/other.crt", Err("invalid peer certificate")),
        (listed, "sslmode=verify-full&sslrootcert=DIR/ca.crt", Ok(true)),
        (unlisted, "sslmode=verify-full&sslrootcert=DIR/ca.crt", Err("sslmode=verify-ca")),
        (listed, "sslmode=verify-full", Err("sslrootcert=FILE")),
        (listed, "sslrootcert=DIR/absent.crt", Err("absent.crt")),
        (listed, "sslrootcert=DIR/log", Err("holds no certificate")),
    ] {
        expect(&server, login, options, expected).await;
    }
    crate::servers::another_machine_is_verified("postgres://postgres", server.port, &server.path("ca.crt")).await;
}

#[tokio::test]
async fn a_self_signed_certificate_can_be_the_one_trusted() {
    let server = Server::postgres(TRUST, Some("self"));
    let saved = std::fs::read_to_string(server.path("self.crt")).unwrap().replace('\n', "\r\n");
    std::fs::write(server.path("saved.crt"), format!("\u{feff}{saved}")).unwrap();
    expect(&server, "postgres@127.0.0.1", "sslrootcert=DIR/saved.crt", Ok(true)).await;
    expect(&server, "postgres@127.0.0.1", "sslrootcert=DIR/other.crt", Err("invalid peer certificate")).await;
}

#[tokio::test]
async fn a_certificate_of_the_first_version_still_encrypts() {
    let server = Server::postgres(TRUST, Some("old"));
    expect(&server, "postgres@127.0.0.1", "sslmode=require", Ok(true)).await;
    expect(&server, "postgres@127.0.0.1", "sslrootcert=DIR/ca.crt", Err("sslmode=")).await;
}

#[tokio::test]
async fn passwords_and_client_certificates_log_in_over_tls() {
    let rules =
        "local all all trust\nhostssl all postgres 127.0.0.1/32 cert\nhostssl all app 127.0.0.1/32 scram-sha-256";
    let server = Server::postgres(rules, Some("server"));
    let socket = format!("postgres://postgres@/postgres?host={}&port={}", server.path(""), server.port);
    has(&Client::new(&socket).write("CREATE ROLE app LOGIN PASSWORD 'a@b#c'").await, json!({"status": "ok"}));
    for (login, options, expected) in [
        ("app:a%40b%23c@127.0.0.1", "", Ok(true)),
        ("app@127.0.0.1", "password=a%40b%23c&sslmode=require&channel_binding=require", Ok(true)),
        ("app:wrong@127.0.0.1", "", Err("password authentication failed")),
        ("app@127.0.0.1", "", Err("wants a password")),
        ("app:a%40b%23c@127.0.0.1", "sslmode=disable", Err("sslmode")),
        ("postgres@127.0.0.1", "sslcert=DIR/client.crt&sslkey=DIR/client.key", Ok(true)),
        ("postgres@127.0.0.1", "sslcert=DIR/client.crt&sslkey=DIR/other.key", Err("sslkey")),
        ("postgres@127.0.0.1", "", Err("sslcert")),
    ] {
        expect(&server, login, options, expected).await;
    }

    let encrypted = format!("postgres://app:a%40b%23c@127.0.0.1:{}/postgres", server.port);
    let endless = Request::new("COPY (SELECT generate_series(1, 100000000000)) TO STDOUT").max_rows(1);
    has(&Client::new(&encrypted).query(endless).await, json!({"rows": [["1"]]}));
    let registry = lazysql::drivers::registry();
    for (url, is_superuser) in [(socket, true), (encrypted, false)] {
        let target = registry.parse(&url).unwrap();
        let session = registry.driver(&target).unwrap().connect(&target, Access::Read).await.unwrap();
        assert_eq!(session.server().superuser, is_superuser);
    }
}

#[tokio::test]
async fn a_plain_server_is_refused_where_tls_is_due_and_found_again_after_a_restart() {
    let mut server = Server::postgres(TRUST, None);
    let remote = format!("postgres@{SEEMS_REMOTE}");
    expect(&server, &remote, "", Err("sslmode=disable")).await;
    expect(&server, &remote, "sslmode=prefer", Ok(false)).await;
    expect(&server, "postgres@127.0.0.1", "sslmode=require", Err("offers no TLS")).await;
    expect(&server, "postgres@127.0.0.1", "channel_binding=require", Err("channel binding")).await;

    let url = format!("postgres://postgres@127.0.0.1:{}/postgres", server.port);
    Postgres::direct(&url, r#"CREATE SCHEMA "My shop""#).await;
    let client = Client::new(&format!("{url}?schema=My%20shop"));
    assert_eq!(client.rows("SELECT current_schema()").await, json!([["My shop"]]));
    server.stop();
    says(&client.read("SELECT 1").await["message"], &format!("127.0.0.1:{}: Connection refused", server.port));
    server.start_postgres();
    assert_eq!(client.rows("SELECT 1").await, json!([[1]]));
}

#[tokio::test]
async fn a_crash_of_the_server_loses_nothing_and_runs_nothing() {
    let mut server = Server::postgres(TRUST, None);
    let url = format!("postgres://postgres@127.0.0.1:{}/postgres", server.port);
    let power = async |is_on| if is_on { server.start_postgres() } else { server.stop() };
    crate::restarts::a_crash_loses_nothing_and_runs_nothing::<Postgres>(&url, power).await;
}
