//! Previews and undo, where SQLite differs.

use serde_json::json;

use super::Sqlite;
use crate::harness::{Client, Db, has, ok, says};
use crate::impact::Writes;

impl Writes for Sqlite {
    const SHOP: &str = include_str!("../../cases/fixture.sqlite.sql");
    const RANDOM: &str = "random()";
    const JOINED_UPDATE: &str =
        "WITH p AS (SELECT * FROM picks) UPDATE Items AS t SET Stock = p.n FROM p WHERE p.i = t.id";
    const JOINED_DELETE: &str =
        "DELETE FROM main.items WHERE EXISTS (SELECT 1 FROM picks WHERE i = items.id) RETURNING id";
    const UPSERT: &str = "ON CONFLICT (id) DO UPDATE SET stock = stock + excluded.stock";
    const VERSION_TRIGGER: &str = "CREATE TRIGGER bump AFTER UPDATE ON items BEGIN UPDATE items SET version = OLD.version + 1 WHERE id = NEW.id; END";
    const PATIENCE: &str = "PRAGMA busy_timeout = 60000";
    const EVERY_TYPE: &str = "
        CREATE TABLE every (id INTEGER PRIMARY KEY AUTOINCREMENT, twice AS (c2 || c2), c1, c2 TEXT, c3 REAL, c4 NUMERIC);
        INSERT INTO every (c1, c2, c3, c4) VALUES
          (-9223372036854775808, 'a''b' || char(0) || 'é😀', 0.1 + 0.2, '1x'), (1.0, CAST(x'ff41' AS TEXT), 5e-324, x'3132'),
          (x'', x'ff41', 1.7976931348623157e308, 1.5), ('1', '', -9e999, NULL), (x'00', '4142', -1.0 / 3e200, 9007199254740993)";
    const EVERY_ROW: &str = "SELECT concat_ws('|', id, typeof(c1), hex(c1), typeof(c2), hex(c2), printf('%!.20e', c3),
        typeof(c4), hex(c4)) FROM every ORDER BY id";
}

crate::impact::impact_suite!(Sqlite);

#[tokio::test]
async fn replace_is_previewed_with_its_cascade_and_undone() {
    let db = Db::<Sqlite>::new().await;
    db.direct(
        "CREATE UNIQUE INDEX names ON items (name);
         CREATE TABLE parts (id integer PRIMARY KEY, item REFERENCES ITEMS ON DELETE CASCADE);
         INSERT INTO parts VALUES (1, 1), (2, 2)",
    )
    .await;
    db.round_trip("INSERT OR REPLACE INTO items VALUES (1, 'item 2', 5)", &[], Some(3), &["items", "parts"]).await;
    db.round_trip("UPDATE items SET stock = :n WHERE id = :n OR id = ?", &[3, 4], Some(2), &["items"]).await;
    has(&Client::new(&format!("{}?foreign_keys=off", db.url)).impact("DELETE FROM items").await, json!({"rows": 10}));
    says(&db.impact("PRAGMA foreign_keys = OFF; DELETE FROM items").await["statements"][1], "earlier statement");
}

#[tokio::test]
async fn rows_that_are_replaced_unseen_are_never_lost_to_an_undo() {
    let db = Db::<Sqlite>::new().await;
    db.direct(
        "CREATE TABLE a (id integer PRIMARY KEY, n UNIQUE ON CONFLICT REPLACE);
         CREATE TABLE b (id text PRIMARY KEY, name text); CREATE UNIQUE INDEX folded ON b (name COLLATE NOCASE);
         INSERT INTO b VALUES (NULL, 'none'), ('1', 'ada')",
    )
    .await;
    has(&db.impact("INSERT INTO a VALUES (1, 1)").await, json!({"rows": null, "undoable": false}));
    db.round_trip("REPLACE INTO b VALUES ('2', 'ADA')", &[], Some(1), &["b"]).await;
    has(&ok(db.write("DELETE FROM b").await), json!({"undoable": false}));
}
