//! Long SQL works on every engine, and SQL that is too long or too deep is refused before any server sees it.

use serde_json::json;

use crate::harness::{Db, Engine, has, ok};

fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(", ")
}

pub async fn a_list_of_50_000_and_an_insert_of_5_mb_work<E: Engine>(db: &Db<E>) {
    let rows = list(100_000, |n| format!("({}, 'an item with a longer name, {n:09}', 1)", n + 11));
    assert!(rows.len() > 5_000_000);
    has(&db.write(&format!("INSERT INTO items VALUES {rows}")).await, json!({"rowsAffected": 100_000}));
    let ids = list(50_000, |n| (2 * n + 11).to_string());
    assert_eq!(db.rows(&format!("SELECT count(*) FROM items WHERE id IN ({ids})")).await, json!([[50_000]]));
    ok(db.write(&format!("UPDATE items SET stock = 0 WHERE id IN ({ids})")).await);
    assert_eq!(db.stock().await, 50_000);
}

pub async fn what_nests_too_deeply_is_refused_and_the_next_call_works<E: Engine>(db: &Db<E>) {
    for (open, close) in [("(", ")"), ("CASE WHEN 1 = 1 THEN ", " END"), ("1 + ", ""), ("NOT ", ""), ("", " IS NULL")] {
        let deep = format!("{}1{}", open.repeat(10_001), close.repeat(10_001));
        for sql in [format!("SELECT {deep}"), format!("UPDATE items SET stock = {deep}")] {
            has(&db.write(&sql).await, json!({"code": "too_large", "reviewId": null}));
        }
    }
    assert_eq!(db.rows(&format!("SELECT {}1", "1 + ".repeat(199))).await, json!([[200]]));
}
