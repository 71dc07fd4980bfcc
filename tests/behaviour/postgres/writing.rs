use lazysql::gate::Request;
use serde_json::json;

use super::Db;
use super::reading::{CUSTOM_TYPES, unsettle};
use crate::harness::{has, ok, says};
use crate::proxy::Cut;
use crate::servers::proxied;
use crate::writes::RESTOCK;

#[tokio::test]
async fn returning_gives_exact_values_and_a_cap_stops_only_the_rows() {
    let db = Db::new().await;
    db.direct(CUSTOM_TYPES).await;
    unsettle(&db).await;
    let sql = r"INSERT INTO items SELECT n, 'a\b', 1 FROM generate_series(11, 6010) n
        RETURNING name, $1::mood, 0.1::float8 + 0.2, '\xff'::bytea, interval '1 day'";
    let answer = db.submit(Request::new(sql).params(["glad".into()])).await;
    has(
        &answer,
        json!({"rowsAffected": 6000, "truncated": true, "types": ["varchar", "mood", "float8", "bytea", "interval"]}),
    );
    assert_eq!(answer["rows"][0], json!([r"a\b", "glad", 0.30000000000000004, "0xff", "1 day"]));
    assert_eq!(db.stock().await, 6000);
}

#[tokio::test]
async fn lexing_stays_pinned_outside_a_transaction_and_after_a_hidden_change() {
    let db = Db::new().await;
    db.direct("CREATE FUNCTION slip() RETURNS text RETURN set_config('standard_conforming_strings', 'off', false)")
        .await;
    unsettle(&db).await;
    ok(db.write(r"CREATE INDEX CONCURRENTLY slashed ON items (id) WHERE name = '\'").await);
    ok(db
        .write(r"DO $$ BEGIN EXECUTE 'SELECT sl' || 'ip()'; END $$; UPDATE items SET name = 'a\b' WHERE id = 1")
        .await);
    assert_eq!(db.direct("SELECT length(name) FROM items WHERE id = 1").await, ["3"]);
}

#[tokio::test]
async fn a_scripts_own_isolation_level_holds() {
    let db = Db::new().await;
    let answer =
        db.write(&format!("BEGIN ISOLATION LEVEL SERIALIZABLE; {RESTOCK}; SHOW transaction_isolation; COMMIT")).await;
    assert_eq!(ok(answer)["results"][1]["rows"], json!([["serializable"]]));
}

#[tokio::test]
async fn a_refused_commit_is_a_plain_failure() {
    let db = Db::new().await;
    db.direct("ALTER TABLE items ADD UNIQUE (name) DEFERRABLE INITIALLY DEFERRED").await;
    let answer = db.write("UPDATE items SET name = 'twin', stock = 1 WHERE id < 3").await;
    has(&answer, json!({"status": "error", "sqlstate": "23505", "detail": "Key (name)=(twin) already exists."}));
    assert_eq!(db.stock().await, 0);
}

#[tokio::test]
async fn copy_from_stdin_fails_at_once() {
    let db = Db::new().await;
    let answer = db.write(&format!("{RESTOCK}; COPY items FROM STDIN")).await;
    assert_ne!(answer["status"], "ok");
    says(&answer, "INSERT");
    assert_eq!(db.stock().await, 0);
}

#[tokio::test]
async fn a_script_may_hold_statements_that_refuse_transactions() {
    let db = Db::new().await;
    ok(db
        .write(&format!("{RESTOCK}; CREATE INDEX CONCURRENTLY by_name ON items (name); VACUUM items; {RESTOCK}"))
        .await);
    assert_eq!(db.direct("SELECT indisvalid FROM pg_index WHERE indexrelid = 'by_name'::regclass").await, ["t"]);
    assert_eq!(db.stock().await, 6);
}

#[tokio::test]
async fn a_failed_concurrent_index_is_named_only_if_it_stayed() {
    let db = Db::new().await;
    let answer = db.write("CREATE UNIQUE INDEX CONCURRENTLY by_stock ON items (stock)").await;
    has(&answer, json!({"status": "partial", "sqlstate": "23505"}));
    says(&answer["note"], "DROP INDEX by_stock");
    let answer = db.write("CREATE INDEX CONCURRENTLY by_nothing ON items (absent)").await;
    has(&answer, json!({"status": "error", "code": "unknown_column", "note": "Nothing was changed."}));
}

#[tokio::test]
async fn a_cut_during_a_statement_that_commits_itself_is_unknown() {
    let db = Db::new().await;
    let (proxy, client) = proxied(&db).await;
    proxy.cut("INDEX CONCURRENTLY", Cut::BeforeAnswer);
    has(&client.write("CREATE INDEX CONCURRENTLY by_name ON items (name)").await, json!({"status": "unknown"}));
    assert_eq!(proxy.requests_with("INDEX CONCURRENTLY"), 1);
}
