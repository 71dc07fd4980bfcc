//! Checks of reads, for every engine.

use std::time::Duration;

use serde_json::json;

use super::{Client, Db, Engine, has, ok, says};
use crate::Value;
use crate::driver::ReadGuard;
use crate::gate::Request;

/// A read of a million rows.
pub const MILLION_ROWS: &str = "SELECT a.id, b.name FROM items a, items b, items c, items d, items e, items f";

/// Large integers, Unicode and each of [`Engine::values`] come back unchanged.
pub async fn values_are_exact<E: Engine>(db: &Db<E>) {
    let [safe, unsafe_in_javascript] = [9007199254740991, 9007199254740993].map(E::integer);
    let text = format!("{}'it''s; -- é 😀'", E::UNICODE);
    let everywhere = [
        (&*safe, json!(9007199254740991_i64)),
        (&*unsafe_in_javascript, json!("9007199254740993")),
        (&*text, json!("it's; -- é 😀")),
    ];
    let parameter = E::PLACEHOLDERS[0];
    for (expression, value) in everywhere.into_iter().chain(E::values()) {
        assert_eq!(db.rows(&format!("SELECT {expression}")).await, json!([[value]]), "{expression}");
        // Parameters can put a statement on another protocol, with other encodings.
        let bound = Request::new(format!("SELECT {expression} FROM items WHERE id = {parameter}")).params([1.into()]);
        assert_eq!(ok(db.query(bound).await)["rows"], json!([[value]]), "{expression}, with a parameter");
    }
}

/// NULL, `''` and `'NULL'` are three values.
pub async fn null_and_empty_text_stay_distinct<E: Engine>(db: &Db<E>) {
    assert_eq!(db.rows("SELECT NULL, '', 'NULL'").await, json!([[null, "", "NULL"]]));
}

/// Columns may share a name.
pub async fn twin_columns_both_come_back<E: Engine>(db: &Db<E>) {
    let twins = db.read("SELECT a.id, b.id FROM items a, items b WHERE a.id = 1 AND b.id = 2").await;
    has(&twins, json!({"columns": ["id", "id"], "rows": [[1, 2]]}));
    let counts = "SELECT (SELECT count(*) FROM items), (SELECT count(*) FROM items WHERE id < 5)";
    assert_eq!(db.rows(counts).await, json!([[10, 4]]));
}

/// An empty result has its columns and their types.
pub async fn no_rows_still_names_the_columns<E: Engine>(db: &Db<E>) {
    has(&db.read("SELECT 7 AS n WHERE 1=0").await, json!({"status": "ok", "columns": ["n"], "rows": []}));
    let types = ok(db.read("SELECT id FROM items WHERE 1=0").await)["types"].to_string();
    assert!(types.to_lowercase().contains("int"), "{types}");
}

/// Quotes, NULL and bytes are bound as they are.
pub async fn parameters_stay_values<E: Engine>(db: &Db<E>) {
    let [first, second] = E::PLACEHOLDERS;
    let awkward = "\\'; DROP TABLE items; -- ? $1 :a é";
    for (param, value) in [(Value::from(awkward), json!(awkward)), (Value::Null, json!(null)), ("".into(), json!(""))] {
        let update = Request::new(format!("UPDATE items SET name = {first} WHERE id = {second}"));
        has(&db.submit(update.params([param.clone(), 3.into()])).await, json!({"status": "ok", "rowsAffected": 1}));
        let select = Request::new(format!("SELECT name, {first} FROM items WHERE id = {second}"));
        has(&db.query(select.params([param, 3.into()])).await, json!({"rows": [[value, value]]}));
    }
    let bytes = Request::new(format!("SELECT {first}")).params([Value::Bytes(vec![0xde, 0, 0x27, 0xff].into())]);
    has(&db.query(bytes).await, json!({"rows": [["0xde0027ff"]]}));
}

/// The cap holds for every form of query.
pub async fn nothing_escapes_the_row_cap<E: Engine>(db: &Db<E>) {
    for sql in [
        "/* first */ -- a comment\nSELECT id FROM items ORDER BY id -- last",
        "WITH kept AS (SELECT id FROM items) SELECT id FROM kept ORDER BY id",
        "SELECT id FROM items WHERE id < 4 UNION SELECT id FROM items ORDER BY id",
        &format!("SELECT id FROM items ORDER BY id {};", E::first(9)),
    ] {
        let answer = db.query(Request::new(sql).max_rows(5)).await;
        has(&answer, json!({"truncated": true, "rows": [[1], [2], [3], [4], [5]]}));
    }
    let exact = db.query(Request::new(format!("SELECT id FROM items ORDER BY id {}", E::first(2))).max_rows(2)).await;
    has(&exact, json!({"truncated": null, "rows": [[1], [2]]}));
    assert_eq!(db.rows("SELECT count(*) FROM (SELECT id FROM items) every").await, json!([[10]]));
}

/// A capped result is the start of the whole one.
pub async fn capping_keeps_order_and_names<E: Engine>(db: &Db<E>) {
    let sql = "SELECT a.id, b.id, a.name AS Label FROM items a JOIN items b ON b.id = a.id - 1 ORDER BY b.id DESC";
    let (whole, capped) = (ok(db.read(sql).await), db.query(Request::new(sql).max_rows(2)).await);
    has(&capped, json!({"columns": whole["columns"], "rows": [[10, 9, "item 10"], [9, 8, "item 9"]]}));
    assert_eq!(capped["columns"].to_string().to_lowercase(), r#"["id","id","label"]"#);
}

/// The first and last pages of a large result are right.
pub async fn a_million_rows_give_a_bounded_answer<E: Engine>(db: &Db<E>) {
    // An unoptimised driver on a busy machine may be slow to skip that many.
    let db = Client::with_deadline::<E>(&db.url, 200_000);
    let first = ok(db.read(MILLION_ROWS).await);
    assert_eq!((first["rows"].as_array().unwrap().len(), &first["truncated"]), (200, &json!(true)));
    let mut skipping = Request::new(MILLION_ROWS);
    skipping.offset = 999_997;
    let last = ok(db.query(skipping).await);
    assert_eq!((last["rows"].as_array().unwrap().len(), &last["truncated"]), (3, &json!(null)));
}

/// A cell of five million characters arrives whole, for the gate to cut.
pub async fn a_huge_cell_is_cut_and_says_so<E: Engine>(db: &Db<E>) {
    let answer = ok(db.read(&format!("SELECT {}, 7", E::HUGE_TEXT)).await);
    assert!(answer.to_string().len() < 3_000);
    assert_eq!((&answer["truncated"], &answer["rows"][0][1]), (&json!(true), &json!(7)));
    says(&answer, "…[+4998");
}

/// Unknown tables, unknown columns and bad syntax each have their code.
pub async fn errors_have_codes_and_leave_the_session_usable<E: Engine>(db: &Db<E>) {
    for (sql, code, named) in [
        ("SELECT * FROM absent", "unknown_table", "absent"),
        ("SELECT stokc FROM items", "unknown_column", "stokc"),
        ("SELECT id FROM items WHERE WHERE id = 1", "syntax_error", "WHERE"),
    ] {
        let answer = db.read(sql).await;
        has(&answer, json!({"status": "error", "code": code}));
        says(&answer["message"], named);
        assert_eq!(db.rows("SELECT 7").await, json!([[7]]));
    }
}

/// A slow read times out, and the next one runs.
pub async fn a_read_past_its_deadline_is_stopped<E: Engine>(db: &Db<E>) {
    let client = Client::with_deadline::<E>(&db.url, 1_000);
    has(&client.read(E::SLOW_READ).await, json!({"status": "error", "code": "timeout"}));
    assert_eq!(client.rows("SELECT 7").await, json!([[7]]));
}

/// Reads run side by side, and one can be cancelled.
pub async fn a_cancelled_read_ends_and_holds_up_no_other<E: Engine>(db: &Db<E>) {
    let slow = Request::new(E::SLOW_READ);
    let cancel = slow.caller.cancel.clone();
    let (answer, ()) = tokio::join!(db.query(slow), async {
        tokio::time::sleep(Duration::from_millis(200)).await;
        assert_eq!(db.rows("SELECT 6").await, json!([[6]]));
        cancel.cancel();
    });
    has(&answer, json!({"code": "cancelled"}));
    assert_eq!(db.rows("SELECT 7").await, json!([[7]]));
}

/// The driver stops when its sink does.
pub async fn a_capped_read_never_fetches_the_rest<E: Engine>(db: &Db<E>) {
    // No driver gets through ten billion rows before the deadline.
    let endless = format!("{MILLION_ROWS}, items g, items h, items i, items j");
    has(&Client::with_deadline::<E>(&db.url, 10_000).read(&endless).await, json!({"status": "ok", "truncated": true}));
}

/// A read is held or run as the [`ReadGuard`] demands, and is exact either way.
pub async fn a_read_is_reviewed_only_where_nothing_guards_it<E: Engine>(db: &Db<E>) {
    let sql = format!("SELECT {}", E::integer(9007199254740993));
    let code = (db.read_guard() == ReadGuard::None).then_some("needs_review");
    has(&db.read(&sql).await, json!({"code": code}));
    has(&db.write(&sql).await, json!({"status": "ok", "rows": [["9007199254740993"]]}));
}
