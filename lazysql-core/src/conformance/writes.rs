//! Checks of writes, for every engine.

use serde_json::json;

use super::{Db, Engine, has, ok, says};
use crate::gate::{OnWrite, Request};

/// A write that adds 3 to [`Db::stock`].
pub const RESTOCK: &str = "UPDATE items SET stock = stock + 1 WHERE id <= 3";

/// A refused or pending write changes nothing.
pub async fn a_write_waits_for_approval<E: Engine>(db: &Db<E>) {
    let sql = "UPDATE items SET stock = 1";
    has(&db.read(sql).await, json!({"code": "needs_review"}));
    has(&db.submit(Request::new(sql).on_write(OnWrite::Propose)).await, json!({"status": "pending_review"}));
    assert_eq!(db.stock().await, 0);
}

/// The count is of matched rows, DDL has none, and the next read sees the change.
pub async fn an_approved_write_runs_once_and_counts_its_rows<E: Engine>(db: &Db<E>) {
    assert_eq!(db.rows("SELECT max(stock) FROM items").await, json!([[0]]));
    has(&db.write(RESTOCK).await, json!({"status": "ok", "rowsAffected": 3}));
    assert_eq!(db.stock().await, 3);
    assert_eq!(db.rows("SELECT max(stock) FROM items").await, json!([[1]]), "a pooled session kept its snapshot");
    has(&db.write("UPDATE items SET stock = stock WHERE id <= 4").await, json!({"rowsAffected": 4}));
    has(&db.write("DELETE FROM items WHERE id > 99").await, json!({"rowsAffected": 0}));
    has(&db.write("CREATE TABLE notes (id integer)").await, json!({"status": "ok", "rowsAffected": null}));
}

/// A script is atomic.
pub async fn a_failing_script_names_its_statement_and_changes_nothing<E: Engine>(db: &Db<E>) {
    let script =
        format!("{RESTOCK};\nDELETE FROM items WHERE id = 9;\nINSERT INTO items VALUES (1, 'twin', 0);\n{RESTOCK}");
    has(&db.write(&script).await, json!({"status": "error", "code": "sql_error", "statement": 3, "line": 3}));
    assert_eq!((db.stock().await, db.direct("SELECT id FROM items").await.len()), (0, 10));
}

/// The answer agrees with [`Engine::UNDOES_DDL`].
pub async fn a_failing_migration_says_what_stayed<E: Engine>(db: &Db<E>) {
    let answer =
        db.write("CREATE TABLE notes (id integer); INSERT INTO notes VALUES (1); INSERT INTO absent VALUES (1)").await;
    has(&answer, json!({"code": "unknown_table", "statement": 3}));
    let notes = db.read("SELECT count(*) FROM notes").await;
    if E::UNDOES_DDL {
        has(&answer, json!({"status": "error", "note": "Nothing was changed."}));
        has(&notes, json!({"code": "unknown_table"}));
    } else {
        has(&answer, json!({"status": "partial"}));
        says(&answer, "Statement 1 was applied");
        has(&notes, json!({"rows": [[0]]}));
    }
}

/// A script's own `BEGIN` and `COMMIT` are honoured.
pub async fn a_script_in_its_own_transaction_is_one_write<E: Engine>(db: &Db<E>) {
    let begin = E::BEGIN;
    let answer = ok(db.write(&format!("{begin}; {RESTOCK}; SELECT max(stock) FROM items; {RESTOCK}; COMMIT;")).await);
    assert_eq!((&answer["rowsAffected"], &answer["results"][1]["rows"]), (&json!(6), &json!([[1]])));
    assert_eq!(db.stock().await, 6);
}

/// The dialect refuses a transaction that is left open.
pub async fn no_transaction_outlives_a_call<E: Engine>(db: &Db<E>) {
    let open = format!("{}; {RESTOCK}", E::BEGIN);
    for sql in [E::BEGIN, "ROLLBACK", "COMMIT", &open, &format!("{open}; ROLLBACK")] {
        has(&db.write(sql).await, json!({"status": "blocked"}));
    }
    assert_eq!(db.stock().await, 0);
}

/// A write that fools the classifier fails as needing a review.
pub async fn the_reading_session_stops_writes_by_itself<E: Engine>(db: &Db<E>) {
    let client = super::credulous::client(&db.url, &E::registry());
    for sql in [RESTOCK, "DROP TABLE items"] {
        has(&client.read(sql).await, json!({"code": "needs_review"}));
    }
    for sql in [format!("SELECT 1; {RESTOCK}"), format!("COMMIT; {RESTOCK}")] {
        assert_ne!(client.read(&sql).await["status"], "ok", "{sql}");
    }
    assert_eq!(db.stock().await, 0);
}

/// A write that fools the classifier leaves no trace.
pub async fn a_read_commits_nothing<E: Engine>(db: &Db<E>) {
    let client = super::credulous::client(&db.url, &E::registry());
    for sql in [RESTOCK, &format!("SELECT 1; {RESTOCK}"), "DELETE FROM items WHERE id = 9"] {
        client.read(sql).await;
        assert_eq!((db.stock().await, db.direct("SELECT id FROM items").await.len()), (0, 10), "after {sql}");
    }
}
