//! Previews and undo, where MySQL and MariaDB differ.

use serde_json::json;

use super::MySql;
use crate::harness::{Db, has, says};
use crate::impact::Writes;

impl Writes for MySql {
    const SHOP: &str = include_str!("../../cases/fixture.mysql.sql");
    const RANDOM: &str = "RAND()";
    const JOINED_UPDATE: &str = "UPDATE picks p JOIN items t ON p.i = t.id SET stock = p.n";
    const JOINED_DELETE: &str = "DELETE t FROM picks p LEFT JOIN items AS t ON p.i = t.id";
    const UPSERT: &str = "ON DUPLICATE KEY UPDATE id = VALUES(id), stock = stock + VALUES(stock)";
    const VERSION_TRIGGER: &str =
        "CREATE TRIGGER bump BEFORE UPDATE ON items FOR EACH ROW SET NEW.version = OLD.version + 1";
    const PATIENCE: &str = "SET innodb_lock_wait_timeout = 60";
    const EVERY_TYPE: &str = include_str!("every_type.sql");
    const EVERY_ROW: &str =
        "SELECT CONCAT_WS('|', id, twice, hidden, stamp, c1, c2, c3, c4 * 1e0, c5, HEX(c6), HEX(c7), HEX(c8),
        HEX(c9), c10, c11, UNIX_TIMESTAMP(c12), c13, c14, c15, c16, c17, HEX(c18), c19 * 1e0) FROM every ORDER BY id";
    const HOLDERS: Option<&str> = Some(<Self as crate::harness::ServerEngine>::COUNT_SLEEPERS);
}

crate::impact::impact_suite!(MySql);

#[tokio::test]
async fn limits_replace_and_ignore_are_previewed_and_undone() {
    let db = Db::<MySql>::new().await;
    db.direct(
        "ALTER TABLE items ADD UNIQUE (name);
         CREATE TABLE parts (id integer PRIMARY KEY, item integer, FOREIGN KEY (item) REFERENCES items (id) ON DELETE CASCADE);
         INSERT INTO parts VALUES (1, 1), (2, 2); UPDATE items SET stock = 1 WHERE id = 1",
    )
    .await;
    for (sql, rows) in [
        ("DELETE FROM items ORDER BY id DESC LIMIT 3", 3),
        ("UPDATE items SET stock = 1 LIMIT 2", 2),
        ("REPLACE INTO items VALUES (1, 'item 2', 5)", 3),
        ("INSERT IGNORE INTO items VALUES (1, 'a', 1), (11, 'b', 1)", 2),
        ("INSERT items SET id = 11, stock = 2", 1),
    ] {
        db.round_trip(sql, &[], Some(rows), &["items", "parts"]).await;
    }
    let ordered = db.impact("UPDATE items SET stock = 7, name = stock WHERE id = 1").await;
    has(&ordered["statements"][0]["samples"][0]["cells"][1], json!({"after": {"expression": "stock"}}));
    says(&db.impact("DELETE items, parts FROM items JOIN parts ON item = items.id").await, "more than one table");
    let counted = db.write("UPDATE items SET stock = 9 WHERE id < 3; SET @n = ROW_COUNT(); SELECT @n").await;
    assert_eq!(counted["results"][2]["rows"], json!([[2]]));
}

#[tokio::test]
async fn a_table_that_cannot_roll_back_is_checked_before_the_write() {
    let db = Db::<MySql>::new().await;
    db.direct("ALTER TABLE items ENGINE = MyISAM").await;
    let (review, impact) = db.shown("DELETE FROM items WHERE id > 9", &[]).await;
    has(&impact, json!({"rows": 1, "atomic": false, "guarded": true, "undoable": false}));
    db.direct("INSERT INTO items VALUES (11, 'theirs', 0)").await;
    has(&db.approve(&review).await, json!({"status": "error", "code": "row_guard"}));
    assert_eq!(db.direct("SELECT id FROM items").await.len(), 11);
    has(&db.impact("DELETE FROM items WHERE RAND() < 0.5").await["statements"][0], json!({"takesCeiling": false}));
}

#[tokio::test]
async fn rows_are_captured_as_they_are_and_not_as_the_transaction_first_saw_them() {
    let db = Db::<MySql>::new().await;
    let (review, _) =
        db.shown("SELECT count(*) FROM items; SELECT SLEEP(2); UPDATE items SET name = 'ours'", &[]).await;
    let theirs = async {
        db.until(MySql::HOLDERS.unwrap(), "1").await;
        db.direct("UPDATE items SET name = 'theirs'").await;
    };
    let (write, ()) = tokio::join!(db.approve(&review), theirs);
    has(&db.undo(&write).await, json!({"status": "ok"}));
    assert_eq!(db.direct("SELECT DISTINCT name FROM items").await, ["theirs"]);
}

#[tokio::test]
async fn what_cannot_be_found_or_stored_again_is_not_promised() {
    let db = Db::<MySql>::new().await;
    db.direct(
        "CREATE TABLE tokens (id char(36) PRIMARY KEY); CREATE TABLE zero (id integer AUTO_INCREMENT PRIMARY KEY);
         INSERT INTO zero VALUES (1); UPDATE zero SET id = 0",
    )
    .await;
    for sql in ["INSERT INTO tokens VALUES (UUID())", "DELETE FROM zero"] {
        has(&db.write(sql).await, json!({"status": "ok", "undoable": false}));
    }
}
