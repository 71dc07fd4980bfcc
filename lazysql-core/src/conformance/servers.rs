//! Checks for engines with a server: what it is left running, and what happens when the connection breaks.

use serde_json::json;
use url::Url;

use super::proxy::{Cut, Proxy};
use super::reads::MILLION_ROWS;
use super::writes::RESTOCK;
use super::{Client, Db, ServerEngine, has, ok, says};
use crate::gate::{OnWrite, Request};
use crate::review::Decision;

/// A proxy in front of the database, and a gate that connects through it.
pub async fn proxied<E: ServerEngine>(db: &Db<E>) -> (Proxy, Client) {
    let proxy = Proxy::to(&db.url, E::DEFAULT_PORT).await;
    let client = Client::new::<E>(&proxy.url);
    (proxy, client)
}

/// Cancels a slow read through `client` once the server is running it, and waits until it isn't.
pub async fn cancel_a_running_read<E: ServerEngine>(db: &Db<E>, client: &Client) {
    let slow = Request::new(E::SLOW_READ);
    let cancel = slow.caller.cancel.clone();
    let (answer, ()) = tokio::join!(client.query(slow), async {
        db.until(E::COUNT_SLEEPERS, "1").await;
        cancel.cancel();
    });
    has(&answer, json!({"code": "cancelled"}));
    db.until(E::COUNT_SLEEPERS, "0").await;
}

/// A notice comes with its own call, and no later one.
pub async fn notices_are_passed_on<E: ServerEngine>(db: &Db<E>) {
    let (sql, text) = E::NOTICE;
    says(&ok(db.write(sql).await)["notices"], text);
    has(&db.read("SELECT 7").await, json!({"status": "ok", "notices": null}));
}

/// Cancelling reaches the server.
pub async fn a_cancelled_read_is_gone_from_the_server<E: ServerEngine>(db: &Db<E>) {
    cancel_a_running_read(db, db).await;
}

/// The deadline reaches the server.
pub async fn a_timed_out_read_is_gone_from_the_server<E: ServerEngine>(db: &Db<E>) {
    has(&Client::with_deadline::<E>(&db.url, 500).read(E::SLOW_READ).await, json!({"code": "timeout"}));
    db.until(E::COUNT_SLEEPERS, "0").await;
}

/// A reviewer's cancellation rolls the script back.
pub async fn a_cancelled_write_is_gone_and_never_commits<E: ServerEngine>(db: &Db<E>) {
    let sql = format!("{RESTOCK}; UPDATE items SET stock = 9 WHERE id = 9 AND {}", E::sleep(60));
    let pending = db.submit(Request::new(sql).on_write(OnWrite::Propose)).await;
    let review = db.gate.open_review(pending["reviewId"].as_str().unwrap(), None).await.unwrap();
    let (outcome, ()) = tokio::join!(db.gate.decide(&review, Decision::Approve), async {
        db.until(E::COUNT_SLEEPERS, "1").await;
        review.cancel();
    });
    assert_eq!(outcome.unwrap().error.unwrap().code, crate::Code::Cancelled);
    db.until(E::COUNT_SLEEPERS, "0").await;
    assert_eq!(db.stock().await, 0);
}

/// A write may outlast the deadline of reads.
pub async fn a_write_has_no_read_deadline<E: ServerEngine>(db: &Db<E>) {
    let sql = format!("UPDATE items SET stock = 1 WHERE id = 1 AND {}", E::sleep(2));
    has(&Client::with_deadline::<E>(&db.url, 1_000).write(&sql).await, json!({"status": "ok", "rowsAffected": 1}));
}

/// A dead pooled session is reported as lost, so that the gate opens another.
pub async fn a_killed_connection_is_replaced<E: ServerEngine>(db: &Db<E>) {
    assert_eq!(db.rows("SELECT 1").await, json!([[1]]));
    E::kill_sessions(&db.url).await;
    assert_eq!(db.rows("SELECT 2").await, json!([[2]]));
    E::kill_sessions(&db.url).await;
    ok(db.write(RESTOCK).await);
    assert_eq!(db.stock().await, 3);
}

/// Stopping early costs no login.
pub async fn a_capped_read_keeps_its_connection<E: ServerEngine>(db: &Db<E>) {
    let (proxy, client) = proxied(db).await;
    for _ in 0..3 {
        has(&client.read(MILLION_ROWS).await, json!({"status": "ok", "truncated": true}));
    }
    assert_eq!(proxy.connections(), 1);
}

/// A script whose connection breaks is rolled back.
pub async fn a_cut_before_the_commit_changes_nothing<E: ServerEngine>(db: &Db<E>) {
    let (proxy, client) = proxied(db).await;
    proxy.cut(E::on_the_wire("cut here").as_str(), Cut::BeforeAnswer);
    let answer = client.write(&format!("{RESTOCK}; UPDATE items SET name = 'cut here' WHERE id = 1")).await;
    has(&answer, json!({"status": "error", "code": "connection_lost", "statement": 2}));
    assert_eq!(db.stock().await, 0);
}

/// A commit without an answer is neither a success nor a failure.
pub async fn a_lost_commit_is_unknown_and_never_replayed<E: ServerEngine>(db: &Db<E>) {
    for (cut, stock) in [(Cut::BeforeRequest, 0), (Cut::BeforeAnswer, 3)] {
        let (proxy, client) = proxied(db).await;
        proxy.cut(E::COMMIT, cut);
        has(&client.write(RESTOCK).await, json!({"status": "unknown", "code": "outcome_unknown"}));
        client.gate.shutdown().await;
        assert_eq!((db.stock().await, proxy.requests_with(E::COMMIT)), (stock, 1), "{cut:?}");
    }
}

/// The error names the host and the port.
pub async fn a_database_that_is_down_fails_clearly_and_recovers<E: ServerEngine>(db: &Db<E>) {
    let (proxy, client) = proxied(db).await;
    assert_eq!(proxy.connections(), 0, "building a gate connected");
    proxy.set_down(true);
    let answer = client.read("SELECT 1").await;
    has(&answer, json!({"status": "error", "code": "connection_failed"}));
    says(&answer["message"], &format!("127.0.0.1:{}", Url::parse(&proxy.url).unwrap().port().unwrap()));
    proxy.set_down(false);
    assert_eq!(client.rows("SELECT 1").await, json!([[1]]));
}

/// The error names the user alone.
pub async fn a_refused_login_never_repeats_the_password<E: ServerEngine>(db: &Db<E>) {
    let mut url = Url::parse(&db.url).unwrap();
    url.set_username("lazysql_nobody").unwrap();
    url.set_password(Some("canary7")).unwrap();
    let answer = Client::new::<E>(url.as_str()).read("SELECT 1").await;
    has(&answer, json!({"code": "connection_failed"}));
    says(&answer, "lazysql_nobody");
    assert!(!answer.to_string().contains("canary7"), "{answer}");
}
