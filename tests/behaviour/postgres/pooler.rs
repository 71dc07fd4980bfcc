//! Through PgBouncer in transaction mode, with one server connection for all its clients.

use futures_util::future::join_all;
use lazysql::gate::Request;
use serde_json::json;

use super::own_server::Server;
use super::reading::{CUSTOM_TYPES, unsettle};
use super::{Db, Postgres};
use crate::harness::{Client, Engine, has, ok};
use crate::servers::cancel_a_running_read;
use crate::writes::RESTOCK;

fn pooled(db: &Db) -> (Server, String) {
    let pooler = Server::pgbouncer(&db.url.parse().unwrap());
    let url = format!("postgres://app@127.0.0.1:{}/pooled", pooler.port);
    (pooler, url)
}

#[tokio::test]
async fn a_hundred_reads_answer_and_other_clients_see_nothing_of_them() {
    let db = Db::new().await;
    db.direct(CUSTOM_TYPES).await;
    unsettle(&db).await;
    let (_pooler, url) = pooled(&db);
    // Giving a process back loads PL/pgSQL, whose own settings are then listed.
    let state = "SELECT (pg_backend_pid(), string_agg(setting, ' ' ORDER BY name), (SELECT count(*) FROM pg_prepared_statements)) \
        FROM pg_settings WHERE name <> 'application_name' AND name NOT LIKE 'plpgsql.%'";
    let before = Postgres::direct(&url, state).await;

    let client = Client::new(&url);
    let sql = r"SELECT $1::int, 'glad'::mood, 'a\b', 0.1::float8 + 0.2, '\xff'::bytea, date '2024-03-05'";
    let answers = join_all((0..100).map(|n| client.query(Request::new(sql).params([n.into()])))).await;
    for (n, answer) in answers.iter().enumerate() {
        has(answer, json!({"rows": [[n, "glad", r"a\b", 0.30000000000000004, "0xff", "2024-03-05"]]}));
    }
    has(&client.read("SELECT 1 / 0").await, json!({"sqlstate": "22012"}));
    ok(client.write(&format!(r"{RESTOCK}; CREATE INDEX CONCURRENTLY slashed ON items (id) WHERE name = '\'")).await);

    assert_eq!(Postgres::direct(&url, state).await, before);
    assert_eq!(db.stock().await, 3);
}

#[tokio::test]
async fn cancelling_reaches_the_server() {
    let db = Db::new().await;
    let (_pooler, url) = pooled(&db);
    cancel_a_running_read(&db, &Client::new(&url)).await;
}
