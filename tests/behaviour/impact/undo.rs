//! Taking writes back.

use std::time::{Duration, SystemTime};

use lazysql::Code;
use lazysql::review::Decision;
use serde_json::json;

use super::{FAMILY, TABLES, Writes, cascades, make_big};
use crate::harness::{Db, has, ok, says};
use crate::writes::RESTOCK;

pub async fn ordinary_writes_are_previewed_guarded_and_undone<E: Writes>(db: &Db<E>) {
    db.direct(FAMILY).await;
    db.direct("CREATE TABLE picks (i integer, n integer); INSERT INTO picks VALUES (4, 7), (4, 7), (5, 8), (5, 8)")
        .await;
    db.direct(&format!("CREATE TABLE tickets (id {}, n integer UNIQUE)", E::NUMBERED_KEY)).await;
    db.direct("INSERT INTO tickets (n) VALUES (1), (2), (3)").await;
    let ([first, second], tables) = (E::PLACEHOLDERS, [TABLES.as_slice(), &["tickets"]].concat());
    for (sql, params, rows) in [
        (&*format!("UPDATE items SET stock = {first} WHERE id > {second}"), &[3, 7][..], Some(3)),
        ("UPDATE items AS i SET name = CURRENT_TIMESTAMP /* why */ WHERE i.id IN (1, 2) -- two", &[], Some(2)),
        (E::JOINED_UPDATE, &[], Some(2)),
        (E::JOINED_DELETE, &[], Some(2)),
        ("DELETE FROM items WHERE id IN (WITH few AS (SELECT i FROM picks) SELECT i FROM few)", &[], Some(2)),
        ("DELETE FROM items WHERE id < 4", &[], Some(14)),
        ("UPDATE items SET id = id + 20 WHERE id < 3", &[], Some(8)),
        ("UPDATE marks SET tag = 'z', n = NULL WHERE tag = 'x'", &[], Some(3)),
        (&format!("INSERT INTO items VALUES ({first}, 'a', 1), (12, 'b', {second})"), &[11, 2], Some(2)),
        ("INSERT INTO parts VALUES (20, 5, NULL, 'p'), (21, 5, 20, 'q'), (19, 5, 21, 'r')", &[], Some(3)),
        ("INSERT INTO tickets (n) VALUES (10), (NULL), (NULL)", &[], Some(3)),
        ("INSERT INTO tickets (n) SELECT id + 10 FROM items", &[], Some(10)),
        ("INSERT INTO items SELECT id + 10, name, 1 FROM items WHERE id > 5", &[], Some(5)),
        (&format!("INSERT INTO items VALUES (1, 'a', 4), (11, 'b', 5) {}", E::UPSERT), &[], Some(2)),
        ("UPDATE items SET stock = 1 WHERE id = 1; UPDATE items SET stock = 2 WHERE id < 3", &[], Some(3)),
        (
            "BEGIN; INSERT INTO items VALUES (11, 'a', 0); INSERT INTO notes VALUES (9, 11); DELETE FROM marks; COMMIT",
            &[],
            Some(6),
        ),
        ("DELETE FROM holds; DELETE FROM items WHERE id = 9; INSERT INTO items VALUES (9, 'anew', 1)", &[], Some(4)),
        ("INSERT INTO items VALUES (11, 'a', 5); UPDATE items SET stock = stock + 1 WHERE stock >= 0", &[], None),
        ("UPDATE items SET stock = 1 WHERE id = 1; DELETE FROM items WHERE stock = 1", &[], None),
    ] {
        db.round_trip(sql, params, rows, &tables).await;
    }
}

pub async fn a_customer_of_the_shop_is_deleted_and_restored<E: Writes>(db: &Db<E>) {
    ok(db.write(E::SHOP).await);
    let impact = db.round_trip("DELETE FROM customers WHERE id = 1", &[], Some(3), &["customers", "orders"]).await;
    says(&impact["statements"][0]["samples"], "ada@shop.test");
    assert_eq!(cascades(&impact["statements"][0]), ["1 orders deleted 2"]);
    let audited = db.round_trip("UPDATE orders SET total = total * 1.1", &[], Some(4), &["orders"]).await;
    says(&audited["statements"][0]["triggers"], "on orders");
    says(&audited["undoNote"], "not reversed");
}

pub async fn every_type_is_restored_exactly<E: Writes>(db: &Db<E>) {
    db.direct(E::EVERY_TYPE).await;
    let before = db.direct(E::EVERY_ROW).await;
    let names = ok(db.read("SELECT * FROM every").await)["columns"].take();
    let names = names.as_array().unwrap().iter().filter_map(|name| name.as_str()).filter(|name| name.starts_with('c'));
    let cleared: Vec<_> = names.map(|name| format!("{name} = NULL")).collect();
    assert!(before.len() > 2 && !cleared.is_empty());
    for sql in ["DELETE FROM every".to_owned(), format!("UPDATE every SET {}", cleared.join(", "))] {
        let write = ok(db.write(&sql).await);
        assert_ne!(db.direct(E::EVERY_ROW).await, before);
        ok(db.undo(&write).await);
        assert_eq!(db.direct(E::EVERY_ROW).await, before, "{sql}");
    }
}

pub async fn an_undo_refuses_a_row_that_has_changed<E: Writes>(db: &Db<E>) {
    for (sql, theirs, named) in [
        (RESTOCK, "UPDATE items SET name = 'theirs' WHERE id = 2", "id = 2 has changed since"),
        (RESTOCK, "DELETE FROM items WHERE id = 3", "id = 3 has been deleted since"),
        ("DELETE FROM items WHERE id > 8", "INSERT INTO items VALUES (9, 'theirs', 0)", "id = 9 has been added since"),
    ] {
        let write = ok(db.write(sql).await);
        let undo = db.open_undo(&write).await;
        db.direct(theirs).await;
        let before = db.contents(&["items"]).await;
        // One was proposed before their edit, and one after it.
        for answer in [db.approve(&undo).await, db.undo(&write).await] {
            has(&answer, json!({"status": "error", "code": "undo_conflict"}));
            says(&answer, named);
        }
        assert_eq!(db.contents(&["items"]).await, before);
    }
    let write = ok(db.write(RESTOCK).await);
    db.direct("ALTER TABLE items ADD extra integer").await;
    says(&db.undo(&write).await, "columns or the key of items have changed");
}

pub async fn an_undo_refuses_to_take_a_later_child_along<E: Writes>(db: &Db<E>) {
    db.direct(FAMILY).await;
    for (sql, item) in [("INSERT INTO items VALUES (11, 'a', 0)", 11), ("UPDATE items SET id = 12 WHERE id = 1", 12)] {
        let undo = db.open_undo(&ok(db.write(sql).await)).await;
        db.direct(&format!("INSERT INTO parts VALUES ({item}, {item}, NULL, 'theirs')")).await;
        let before = db.contents(&TABLES).await;
        let answer = db.approve(&undo).await;
        has(&answer, json!({"code": "undo_conflict"}));
        says(&answer, &format!("parts with id = {item} refers"));
        assert_eq!(db.contents(&TABLES).await, before);
    }
}

pub async fn only_a_committed_write_is_undone_and_only_once<E: Writes>(db: &Db<E>) {
    let pending = json!({"reviewId": db.open(RESTOCK, &[]).await.proposal().id});
    let failed = db.write("INSERT INTO items VALUES (1, 'twin', 0)").await;
    let forgone = db.open("UPDATE items SET name = 'a'", &[]).await;
    forgone.forgo_undo();
    let (forgone, idle) = (db.approve(&forgone).await, db.write("DELETE FROM items WHERE id = 99").await);
    for (write, why) in [(pending, "pending"), (failed, "failed"), (forgone, "without undo"), (idle, "no rows")] {
        let answer = db.undo(&write).await;
        has(&answer, json!({"code": "not_undoable"}));
        says(&answer, why);
    }
    let write = ok(db.write(RESTOCK).await);
    let (first, second) = (db.open_undo(&write).await, db.open_undo(&write).await);
    has(&json!(first.impact().await), json!({"rows": 3, "guarded": true}));
    assert_eq!(first.edit("DELETE FROM items").await.err().unwrap().code, Code::InvalidArgument);
    let undone = ok(db.approve(&first).await);
    assert_eq!(db.stock().await, 0);
    // The rows are as the write left them again, so only the record can stop a second undo.
    ok(db.undo(&undone).await);
    for answer in [db.approve(&second).await, db.undo(&write).await] {
        says(&answer, "undone once");
    }
    assert_eq!(db.stock().await, 3);
}

pub async fn a_version_trigger_is_no_conflict<E: Writes>(db: &Db<E>) {
    db.direct("ALTER TABLE items ADD version integer DEFAULT 0").await;
    db.direct(E::VERSION_TRIGGER).await;
    let writes = [ok(db.write(RESTOCK).await), ok(db.write(RESTOCK).await), ok(db.write(RESTOCK).await)];
    has(&db.undo(&writes[0]).await, json!({"code": "undo_conflict"}));
    says(&ok(db.undo(&writes[2]).await), "Triggers set other values in 3");
    ok(db.undo(&ok(db.write(RESTOCK).await)).await);
    ok(db.undo(&writes[1]).await);
    ok(db.undo(&writes[0]).await);
    assert_eq!(db.stock().await, 0);

    let writes = [ok(db.write(RESTOCK).await), ok(db.write(RESTOCK).await)];
    ok(db.undo(&writes[1]).await);
    db.direct("UPDATE items SET name = name WHERE id = 1").await;
    has(&db.undo(&writes[0]).await, json!({"code": "undo_conflict"}));
}

pub async fn rows_that_refer_to_each_other_are_restored<E: Writes>(db: &Db<E>) {
    db.direct(
        "CREATE TABLE ring (id integer PRIMARY KEY, item integer, next integer, place integer UNIQUE,
           FOREIGN KEY (item) REFERENCES items (id) ON DELETE CASCADE, FOREIGN KEY (next) REFERENCES ring (id) ON DELETE SET NULL);
         INSERT INTO ring VALUES (1, 1, NULL, 9), (2, 1, 1, 2), (3, 1, 2, 3), (4, 2, 3, 4);
         UPDATE ring SET next = 3 WHERE id = 1",
    )
    .await;
    db.round_trip("UPDATE ring SET place = place - 1", &[], Some(4), &["ring"]).await;
    db.round_trip("DELETE FROM items WHERE id = 1", &[], Some(5), &["items", "ring"]).await;
}

pub async fn ten_thousand_rows_are_undone<E: Writes>(db: &Db<E>) {
    make_big(db, 10_000).await;
    let sum = "SELECT sum(id * n) FROM big";
    let before = db.direct(sum).await;
    for sql in ["UPDATE big SET n = n + 1", "DELETE FROM big"] {
        let write = db.write(sql).await;
        has(&write, json!({"rowsAffected": 10_000, "undoable": true}));
        has(&db.undo(&write).await, json!({"status": "ok", "rowsAffected": 10_000}));
        assert_eq!(db.direct(sum).await, before);
    }
}

pub async fn undo_data_is_private_and_expires<E: Writes>(db: &Db<E>) {
    let write = ok(db.write(RESTOCK).await);
    let folder = db.data.path().join("data/reviews/.undo");
    let path = folder.join(format!("{}.json", write["reviewId"].as_str().unwrap()));
    assert!(std::fs::read_to_string(&path).unwrap().starts_with(r#"{"version":1,"#));
    #[cfg(unix)]
    assert_eq!(
        [&folder, &path].map(|it| std::os::unix::fs::MetadataExt::mode(&it.metadata().unwrap()) & 0o777),
        [0o700, 0o600]
    );
    let undo = db.open_undo(&write).await;
    let file = std::fs::File::options().write(true).open(&path).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(8 * 24 * 3600)).unwrap();
    ok(db.write("DELETE FROM items WHERE id = 10").await);
    lazysql::retention::sweep(&db.data.path().join("data"), lazysql::retention::Timing::ByTheClock).unwrap();
    assert!(!path.exists());
    let again = db.gate.open_review(&undo.proposal().id, None).await.unwrap();
    assert_eq!(db.gate.decide(&again, Decision::Approve).await.unwrap_err().code, Code::NotUndoable);

    // What can't be kept isn't committed.
    std::fs::remove_dir_all(&folder).unwrap();
    std::fs::write(&folder, "").unwrap();
    has(&db.write(RESTOCK).await, json!({"status": "error", "code": "storage"}));
    assert_eq!(db.stock().await, 3);
}
