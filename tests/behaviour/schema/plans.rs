//! Plans, and the warnings about them.

use lazysql::gate::Request;
use lazysql::{Code, Status, Value};
use serde_json::{Value as Json, json};

use super::Shop;
use crate::harness::{Db, has, ok};

async fn explain<E: Shop>(db: &Db<E>, request: Request) -> Json {
    serde_json::from_str(&db.gate.explain(request).await.text).unwrap()
}

pub async fn a_full_scan_of_a_large_table_is_pointed_out<E: Shop>(db: &Db<E>) {
    db.direct("CREATE TABLE big (id integer PRIMARY KEY, kind int)").await;
    let id = "a.id + 11 * (b.id + 11 * (c.id + 11 * (d.id + 11 * e.id)))";
    db.direct(&format!(
        "INSERT INTO big SELECT {id}, a.id FROM items a, items b, items c, items d, items e WHERE e.id < 6"
    ))
    .await;
    db.direct(E::ANALYZE_BIG).await;

    for sql in ["SELECT * FROM big b WHERE b.kind = 3", "DELETE FROM big WHERE kind = 3"] {
        let response = db.gate.explain(Request::new(sql)).await;
        let plan = response.plan.unwrap_or_else(|| panic!("{}", response.text));
        let [warning] = plan.warnings.as_slice() else { panic!("{}", response.text) };
        assert!(warning.starts_with("Full scan of big (~") && warning.ends_with("k rows). No index starts with kind."));
        let scan = plan.all_steps().find(|step| step.full_scan).unwrap();
        assert!(scan.table.as_ref().unwrap().name == "big" && scan.large_table_rows >= Some(10_000), "{scan:?}");
    }
    for harmless in ["SELECT * FROM big WHERE id = 16105", "SELECT * FROM big LIMIT 5", "SELECT * FROM items"] {
        let answer = ok(explain(db, Request::new(harmless)).await);
        assert!(answer["warnings"].is_null() && answer["plan"][0].is_string(), "{answer}");
    }
}

pub async fn explaining_a_write_never_runs_it<E: Shop>(db: &Db<E>) {
    let [first, second] = E::PLACEHOLDERS;
    let update = Request::new(format!("UPDATE items SET stock = {first} WHERE id = {second};"));
    let answer = ok(explain(db, update.params([Value::Int(99), Value::Int(3)])).await);
    assert!(answer["plan"].to_string().contains("items"), "{answer}");
    for sql in [
        "DELETE FROM items",
        "INSERT INTO items VALUES (11, 'a', 1)",
        "INSERT INTO items SELECT id + 20, name, 1 FROM items",
    ] {
        ok(explain(db, Request::new(sql)).await);
    }
    for sql in [
        "ANALYZE DELETE FROM items",
        "(ANALYZE) DELETE FROM items",
        "EXPLAIN ANALYZE DELETE FROM items",
        "SELECT 1; DELETE FROM items",
        "DROP TABLE items",
    ] {
        assert!(db.gate.explain(Request::new(sql)).await.status.is_error(), "{sql}");
    }
    assert_eq!((db.direct("SELECT count(*) FROM items").await, db.stock().await), (vec!["10".to_owned()], 0));
    assert!(db.gate.review_ids().await.unwrap().is_empty());
    let forbidden =
        db.gate.explain(Request::new(format!("DELETE FROM items WHERE name = {}", E::FORBIDDEN_CALL))).await;
    assert_eq!((forbidden.status, forbidden.error.unwrap().code), (Status::Blocked, Code::Forbidden));
}

pub async fn an_error_while_explaining_points_at_the_authors_text<E: Shop>(db: &Db<E>) {
    let answer = explain(db, Request::new("-- why\nUPDATE items SET stock = 1\n  WHERE nmae = 'a'")).await;
    has(&answer, json!({"code": "unknown_column", "help": "did you mean name?", "line": 3, "column": 9}));
}
