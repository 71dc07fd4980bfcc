//! Accounts, TLS, and servers whose defaults are hostile.

use lazysql::driver::Access;
use serde_json::json;

use super::own_server::Server;
use super::{Db, MySql};
use crate::harness::{Client, Engine, has, ok, says};
use crate::servers::another_machine_is_verified;

async fn is_superuser(url: &str) -> bool {
    let registry = lazysql::drivers::registry();
    let target = registry.parse(url).unwrap();
    registry.driver(&target).unwrap().connect(&target, Access::Read).await.unwrap().server().superuser
}

/// Checks each login with its options: it is encrypted, it is plain, or it fails with this text.
async fn check_tls(server: &Server, cases: &[(&str, &str, &str)]) {
    for (login, options, expected) in cases {
        let options = options.replace("DIR", &server.dir.path().display().to_string());
        let client = Client::new(&format!("mysql://{login}:{}?{options}", server.port));
        let answer = client.read("SHOW SESSION STATUS LIKE 'Ssl_version'").await;
        let outcome = match answer["rows"][0][1].as_str() {
            Some(version) => if version.is_empty() { "is plain" } else { "is encrypted" }.to_owned(),
            None => answer.to_string(),
        };
        assert!(outcome.contains(expected), "{login}?{options}: {outcome}");
    }
}

#[tokio::test]
async fn a_weak_login_with_punctuation_in_its_password_is_no_superuser() {
    let db = Db::new().await;
    db.direct(&format!("CREATE USER {0} IDENTIFIED BY 'a@b#c'; GRANT ALL ON {0}.* TO {0}", db.name)).await;
    let mut url = url::Url::parse(&db.url).unwrap();
    url.set_username(&db.name).and_then(|()| url.set_password(Some("a%40b%23c"))).unwrap();
    let client = Client::new(url.as_str());
    assert_eq!((is_superuser(&db.url).await, is_superuser(url.as_str()).await), (true, false));
    crate::servers::cancel_a_running_read(&db, &client).await;
    has(&client.write("DELETE FROM items").await, json!({"rowsAffected": 10}));
}

#[tokio::test]
async fn each_tls_mode_checks_what_it_promises() {
    let server =
        Server::start(r#"--ssl-ca="$PWD/ca.crt" --ssl-cert="$PWD/server.crt" --ssl-key="$PWD/server.key""#).await;
    MySql::direct(&server.admin(), "CREATE USER secure REQUIRE SSL; CREATE USER known REQUIRE X509").await;
    let cases = [
        ("root@127.0.0.1", "", "is plain"),
        ("root@127.0.0.1", "ssl-mode=PREFERRED", "is encrypted"),
        ("root@127.0.0.1", "ssl-mode=REQUIRED", "is encrypted"),
        ("root@localhost", "ssl-mode=VERIFY_CA&ssl-ca=DIR/ca.crt", "is encrypted"),
        ("root@localhost", "sslmode=verify-ca&sslrootcert=DIR/other.crt", "invalid peer certificate"),
        ("root@127.0.0.1", "ssl-mode=VERIFY_IDENTITY&ssl-ca=DIR/ca.crt", "is encrypted"),
        ("root@localhost", "sslmode=verify-full&sslrootcert=DIR/ca.crt", "sslmode=verify-ca"),
        ("root@127.0.0.1", "sslmode=verify-full", "sslrootcert=FILE"),
        ("root@127.0.0.1", "ssl-ca=DIR/absent.crt", "absent.crt"),
        ("secure@127.0.0.1", "", "is encrypted"),
        ("secure@127.0.0.1", "sslmode=disable", "Access denied"),
        ("known@127.0.0.1", "", "`sslcert` and `sslkey`"),
        ("known@127.0.0.1", "ssl-cert=DIR/client.crt&ssl-key=DIR/client.key", "is encrypted"),
    ];
    check_tls(&server, &cases).await;
    another_machine_is_verified("mysql://root", server.port, &format!("{}/ca.crt", server.dir.path().display())).await;
}

#[tokio::test]
async fn a_certificate_that_names_no_host_passes_only_verify_ca() {
    let server = Server::start(r#"--ssl-cert="$PWD/nameless.crt" --ssl-key="$PWD/nameless.key""#).await;
    let cases = [
        ("root@127.0.0.1", "sslmode=verify-ca&sslrootcert=DIR/ca.crt", "is encrypted"),
        ("root@127.0.0.1", "sslmode=verify-ca&sslrootcert=DIR/other.crt", "invalid peer certificate"),
        ("root@127.0.0.1", "sslmode=verify-full&sslrootcert=DIR/ca.crt", "invalid peer certificate"),
    ];
    check_tls(&server, &cases).await;
}

#[tokio::test]
async fn a_certificate_that_calls_itself_a_ca_is_refused_with_the_way_out() {
    let server = Server::start(r#"--ssl-cert="$PWD/other.crt" --ssl-key="$PWD/other.key""#).await;
    let cases = [
        ("root@127.0.0.1", "sslmode=verify-ca&sslrootcert=DIR/other.crt", "CA:FALSE"),
        ("root@127.0.0.1", "sslmode=require", "is encrypted"),
    ];
    check_tls(&server, &cases).await;
}

#[tokio::test]
async fn the_servers_own_defaults_change_nothing_that_is_pinned() {
    let server = Server::start(
        "--skip-ssl --sql-mode=ORACLE,NO_BACKSLASH_ESCAPES,STRICT_ALL_TABLES --transaction-isolation=SERIALIZABLE \
         --character-set-server=gbk --skip-character-set-client-handshake --completion-type=RELEASE --autocommit=0 \
         --max-allowed-packet=1M",
    )
    .await;
    let cases = [
        ("root@127.0.0.1", "sslmode=prefer", "is plain"),
        ("root@127.0.0.1", "sslmode=require", "offers no TLS"),
        // To the resolver this is 127.0.0.1, and to lazysql the name of another machine.
        ("root@0x7f000001", "", "sslmode=disable"),
    ];
    check_tls(&server, &cases).await;

    let client = Client::new(&server.admin());
    let pinned = client.rows(r#"SELECT "a", 'b\'', '😀', @@tx_isolation, @@tx_read_only"#).await;
    assert_eq!(pinned, json!([["a", "b'", "😀", "REPEATABLE-READ", 1]]));
    ok(client.write(r#"CREATE TABLE t (a char(2)); INSERT INTO t VALUES ("\'"); ALTER TABLE t COMMENT 'x'"#).await);
    says(&client.write("INSERT INTO t VALUES ('long')").await, "Data too long");
    has(&client.read(&format!("SELECT '{}'", "x".repeat(600_000))).await, json!({"code": "too_large"}));
    assert_eq!(client.rows("SELECT a FROM t").await, json!([["'"]]));
}

#[tokio::test]
async fn a_crash_of_the_server_loses_nothing_and_runs_nothing() {
    let mut server = Server::start("").await;
    MySql::direct(&server.admin(), "CREATE DATABASE shop").await;
    let url = format!("mysql://root@127.0.0.1:{}/shop", server.port);
    let power = async |is_on| if is_on { server.start_again().await } else { server.stop() };
    crate::restarts::a_crash_loses_nothing_and_runs_nothing::<MySql>(&url, power).await;
}
