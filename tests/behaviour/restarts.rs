//! A server that crashes in the middle of a write, and comes back.

use lazysql::Code;
use lazysql::review::Decision;
use serde_json::json;

use crate::harness::{Client, ServerEngine, has, ok};

/// `power` stops the server at `url`, or starts it.
pub async fn a_crash_loses_nothing_and_runs_nothing<E: ServerEngine>(url: &str, mut power: impl AsyncFnMut(bool)) {
    E::direct(url, "CREATE TABLE items (id int PRIMARY KEY, n int); INSERT INTO items VALUES (1, 0), (2, 0)").await;
    let (client, add) = (Client::new(url), "UPDATE items SET n = n + 1 WHERE id = 1");
    let applied = ok(client.write("UPDATE items SET n = 10 WHERE id = 2").await);
    let (waiting, _) = client.shown(add, &[]).await;

    let slow = format!("{add}; UPDATE items SET n = 99 WHERE id = 2 AND {}", E::sleep(60));
    let (cut, ()) = tokio::join!(client.write(&slow), async {
        while E::direct(url, E::COUNT_SLEEPERS).await != ["1"] {
            tokio::time::sleep(std::time::Duration::from_millis(20)).await;
        }
        power(false).await;
    });
    has(&cut, json!({"status": "error", "code": "connection_lost", "note": "Nothing was changed."}));
    has(&client.read("SELECT 1").await, json!({"code": "connection_failed"}));
    assert_eq!(client.gate.decide(&waiting, Decision::Approve).await.unwrap_err().code, Code::ConnectionFailed);

    power(true).await;
    assert_eq!(client.rows("SELECT n FROM items ORDER BY id").await, json!([[0], [10]]));
    ok(client.approve(&waiting).await);
    ok(client.undo(&applied).await);
    assert_eq!(E::direct(url, "SELECT n FROM items ORDER BY id").await, ["1", "0"]);
}
