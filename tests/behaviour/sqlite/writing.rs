//! Foreign keys, conflict clauses and the statements that reach other files.

use lazysql::gate::Request;
use serde_json::json;

use super::Db;
use crate::harness::{Client, has, ok, says};
use crate::writes::RESTOCK;

const REBUILD: &str = "CREATE TABLE new_items (id integer PRIMARY KEY, name text, stock integer);
    INSERT INTO new_items SELECT * FROM items; DROP TABLE items; ALTER TABLE new_items RENAME TO items;";

async fn with_children(clause: &str) -> Db {
    let db = Db::new().await;
    db.direct(&format!("CREATE TABLE parts (item REFERENCES Items {clause}); INSERT INTO parts VALUES (1), (2)")).await;
    db
}

#[tokio::test]
async fn foreign_keys_hold_unless_the_connection_or_script_turns_them_off() {
    let (db, orphan) = (with_children("ON DELETE CASCADE").await, "INSERT INTO parts VALUES (99)");
    says(&db.write(orphan).await, "FOREIGN KEY constraint failed");
    has(&db.write("DELETE FROM items WHERE id = 1").await, json!({"rowsAffected": 1}));
    ok(db.write(&format!("PRAGMA foreign_keys = OFF; {orphan}")).await);
    ok(Client::new(&format!("{}?foreign_keys=off", db.url)).write(orphan).await);
    assert_eq!(db.direct("SELECT item FROM parts").await, ["2", "99", "99"]);
}

#[tokio::test]
async fn a_drop_that_would_cascade_is_refused() {
    for action in ["CASCADE", "SET NULL"] {
        let db = with_children(&format!("ON DELETE {action}")).await;
        let answer = db.write(REBUILD).await;
        has(&answer, json!({"status": "error", "statement": 3}));
        says(&answer["message"], "`parts`");
        says(&answer["help"], "PRAGMA foreign_keys = OFF");
        assert_eq!(db.direct("SELECT item FROM parts").await, ["1", "2"]);
        ok(db.write("DELETE FROM parts; DROP TABLE items").await);
    }
}

#[tokio::test]
async fn the_table_rebuild_keeps_child_rows() {
    for script in [
        format!("PRAGMA foreign_keys=OFF; {REBUILD}"),
        format!("PRAGMA foreign_keys=OFF; BEGIN; {REBUILD} PRAGMA foreign_key_check; COMMIT; PRAGMA foreign_keys=ON;"),
        format!("BEGIN; PRAGMA foreign_keys=OFF; {REBUILD} PRAGMA foreign_keys=ON; COMMIT;"),
    ] {
        let db = with_children("ON DELETE CASCADE").await;
        ok(db.write(&script).await);
        assert_eq!(db.direct("SELECT item FROM parts").await, ["1", "2"], "{script}");
    }
}

#[tokio::test]
async fn conflict_clauses_and_deferred_constraints_leave_nothing() {
    let db = with_children("DEFERRABLE INITIALLY DEFERRED").await;
    for failing in [
        "INSERT OR FAIL INTO items VALUES (11, 'new', 5), (1, 'twin', 5)",
        "INSERT OR ROLLBACK INTO items VALUES (1, 'twin', 5)",
        "INSERT INTO parts VALUES (99)",
    ] {
        let answer = db.write(&format!("{RESTOCK}; {failing}")).await;
        has(&answer, json!({"status": "error", "code": "sql_error", "note": "Nothing was changed."}));
        assert_eq!(db.stock().await, 0, "{failing}");
    }
}

#[tokio::test]
async fn returning_is_capped_but_every_row_is_written() {
    let db = Db::new().await;
    let sql = "WITH n(i) AS (SELECT 11 UNION ALL SELECT i + 1 FROM n LIMIT 9000) \
               INSERT INTO items SELECT i, ?, 1 FROM n RETURNING 9007199254740993, name";
    let answer = db.submit(Request::new(sql).params(["é".into()])).await;
    has(&answer, json!({"status": "ok", "rowsAffected": 9000, "truncated": true}));
    assert_eq!((&answer["rows"][0], db.stock().await), (&json!(["9007199254740993", "é"]), 9000));
}

#[tokio::test]
async fn vacuum_and_a_journal_mode_run_outside_a_transaction() {
    let db = Db::new().await;
    ok(db.write(&format!("{RESTOCK}; VACUUM; PRAGMA journal_mode = WAL")).await);
    assert_eq!((db.stock().await, db.direct("PRAGMA journal_mode").await), (3, vec!["wal".to_owned()]));
}
