//! What stops an approved write.

use std::time::Duration;

use lazysql::Code;
use lazysql::config::Limits;
use lazysql::review::Decision;
use serde_json::json;

use super::{FAMILY, Writes, cascades, make_big};
use crate::harness::{Client, Db, has, ok, says};

pub async fn another_row_in_the_same_count_trips_the_guard<E: Writes>(db: &Db<E>) {
    for sql in ["DELETE FROM items WHERE name = 'old'", "UPDATE items SET stock = 1 WHERE name = 'old'"] {
        db.direct("UPDATE items SET name = CASE id WHEN 1 THEN 'old' END").await;
        let (review, _) = db.shown(sql, &[]).await;
        db.direct("UPDATE items SET name = CASE id WHEN 2 THEN 'old' END").await;
        let answer = db.approve(&review).await;
        has(&answer, json!({"status": "error", "code": "row_guard", "note": "Nothing was changed."}));
        says(&answer, "id = 2");
    }
    let (upsert, _) = db.shown(&format!("INSERT INTO items VALUES (11, 'a', 1) {}", E::UPSERT), &[]).await;
    let (copy, _) = db.shown("INSERT INTO items SELECT id + 100, name, 1 FROM items", &[]).await;
    let (script, _) = db.shown("UPDATE items SET stock = 1 WHERE id = 1; DELETE FROM items WHERE id > 9", &[]).await;
    db.direct("INSERT INTO items VALUES (11, 'theirs', 0)").await;
    for review in [upsert, copy, script] {
        has(&db.approve(&review).await, json!({"status": "error", "code": "row_guard"}));
    }
    assert_eq!((db.stock().await, db.direct("SELECT id FROM items").await.len()), (0, 11));

    // Fewer rows, or other values in the same ones, are within what was approved.
    let (review, _) = db.shown("UPDATE items SET stock = stock + 1 WHERE id < 4", &[]).await;
    db.direct("DELETE FROM items WHERE id = 1; UPDATE items SET stock = 5 WHERE id = 2").await;
    ok(db.undo(&ok(db.approve(&review).await)).await);
    assert_eq!(db.stock().await, 5);
}

pub async fn a_new_cascaded_row_trips_the_guard<E: Writes>(db: &Db<E>) {
    db.direct(FAMILY).await;
    for (sql, child) in [
        ("DELETE FROM items WHERE id = 1", "marks VALUES (3, 'z', 0)"),
        ("DELETE FROM items WHERE id = 5", "parts VALUES (9, 5, NULL, 'z')"),
    ] {
        let (review, _) = db.shown(sql, &[]).await;
        db.direct(&format!("INSERT INTO {child}")).await;
        has(&db.approve(&review).await, json!({"status": "error", "code": "row_guard"}));
    }
    assert_eq!(db.direct("SELECT id FROM items").await.len(), 10);
}

pub async fn past_the_limit_counts_are_previewed_and_guarded<E: Writes>(db: &Db<E>) {
    make_big(db, 21_000).await;
    db.direct(
        "CREATE TABLE twigs (id integer PRIMARY KEY, big integer, twig integer,
           FOREIGN KEY (big) REFERENCES big (id) ON DELETE CASCADE, FOREIGN KEY (twig) REFERENCES twigs (id) ON DELETE CASCADE);
         INSERT INTO twigs VALUES (1, 1, NULL), (2, 2, 1), (3, NULL, 2), (4, NULL, NULL)",
    )
    .await;
    let (update, impact) = db.shown("UPDATE big SET n = 0", &[]).await;
    has(&impact, json!({"rows": 21_000, "guarded": true, "undoable": false}));
    assert_eq!(impact["statements"][0]["samples"][0]["cells"][0]["after"], json!({"value": 0}));
    let (delete, impact) = db.shown("DELETE FROM big WHERE id <= 21000", &[]).await;
    assert_eq!(cascades(&impact["statements"][0]), ["1 twigs deleted 2", "2 twigs deleted 1"]);
    has(&db.impact("INSERT INTO big SELECT -id, -id FROM big").await, json!({"rows": 21_000, "undoable": false}));
    db.direct("INSERT INTO big VALUES (30000, 1); UPDATE twigs SET twig = 3 WHERE id = 4").await;
    for review in [update, delete] {
        has(&db.approve(&review).await, json!({"status": "error", "code": "row_guard"}));
    }
    assert_eq!(db.direct("SELECT count(*) FROM big WHERE n > 0").await, ["21001"]);
    has(&db.write("DELETE FROM big").await, json!({"rowsAffected": 21_001, "undoable": false}));
}

pub async fn a_ceiling_holds_an_unguarded_statement<E: Writes>(db: &Db<E>) {
    let sql = format!("UPDATE items SET stock = 1 WHERE id <= 3 AND {} IS NOT NULL", E::RANDOM);
    for (ceiling, code, stock) in [(2, json!("row_guard"), 0), (3, json!(null), 3)] {
        let (review, _) = db.shown(&sql, &[]).await;
        review.set_ceiling(Some(ceiling));
        has(&db.approve(&review).await, json!({"code": code}));
        assert_eq!(db.stock().await, stock);
    }
}

pub async fn a_changed_table_needs_a_new_preview<E: Writes>(db: &Db<E>) {
    let (review, _) = db.shown("DELETE FROM items WHERE id = 1", &[]).await;
    db.direct(FAMILY).await;
    assert_eq!(db.gate.decide(&review, Decision::Approve).await.unwrap_err().code, Code::RowGuard);
    let again = db.gate.open_review(&review.proposal().id, None).await.unwrap();
    assert_eq!(again.impact().await.rows, Some(9));
}

pub async fn a_write_gives_up_on_a_lock_unless_its_script_says_otherwise<E: Writes>(db: &Db<E>) {
    let limits = Limits { lock_timeout_ms: Some(200), ..Limits::default() };
    let client = Client::with(&db.url, limits, lazysql::drivers::registry());
    let sql = "UPDATE items SET stock = stock + 1 WHERE id = 1";
    let (hasty, patient) =
        (client.shown(sql, &[]).await.0, client.shown(&format!("{}; {sql}", E::PATIENCE), &[]).await.0);
    let (alter, _) = client.shown("ALTER TABLE items ADD extra integer", &[]).await;
    let (holder, _) = db.shown(&format!("UPDATE items SET name = 'held' WHERE id = 1; {}", E::SLOW_READ), &[]).await;
    let others = async {
        match E::HOLDERS {
            Some(holders) => db.until(holders, "1").await,
            None => tokio::time::sleep(Duration::from_secs(2)).await,
        }
        for review in [&hasty, &alter] {
            let answer = client.approve(review).await;
            has(&answer, json!({"status": "error", "code": "sql_error"}));
            says(&answer, "holds a lock");
        }
        let release = async {
            tokio::time::sleep(Duration::from_secs(2)).await;
            holder.cancel();
        };
        ok(tokio::join!(client.approve(&patient), release).0);
    };
    tokio::join!(db.approve(&holder), others);
    assert_eq!(db.stock().await, 1);
}
