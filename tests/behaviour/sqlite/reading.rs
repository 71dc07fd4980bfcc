//! What SQLite's reading session allows and refuses.

use lazysql::Value;
use lazysql::gate::Request;
use serde_json::json;

use super::{Db, file};
use crate::credulous;
use crate::harness::{has, ok, says};

#[tokio::test]
async fn virtual_tables_pragmas_and_plans_are_reads() {
    let db = Db::new().await;
    db.direct(
        "CREATE VIRTUAL TABLE five USING fts5 (body); INSERT INTO five VALUES ('green tea');
         CREATE VIRTUAL TABLE four USING fts4 (body); INSERT INTO four VALUES ('green tea');
         CREATE VIRTUAL TABLE boxes USING rtree (id, low, high, +label); INSERT INTO boxes VALUES (7, 1, 3, 'a')",
    )
    .await;
    for (sql, first_cell) in [
        ("SELECT highlight(five, 0, '[', ']') FROM five WHERE five MATCH 'tea' ORDER BY rank", json!("green [tea]")),
        ("SELECT body FROM four WHERE four MATCH 'tea'", json!("green tea")),
        ("SELECT id FROM boxes WHERE low < 2", json!(7)),
        ("SELECT sum(value) FROM json_each('[1,2]')", json!(3)),
        ("SELECT name FROM pragma_table_info('items')", json!("id")),
        ("SELECT count(*) > 0 FROM dbstat", json!(1)),
        ("PRAGMA table_info(items)", json!(0)),
        ("PRAGMA journal_mode", json!("delete")),
        ("PRAGMA integrity_check", json!("ok")),
        ("EXPLAIN DELETE FROM items", json!(0)),
    ] {
        assert_eq!(db.rows(sql).await[0][0], first_cell, "{sql}");
    }
    assert_eq!(db.rows("SELECT count(*) FROM items").await, json!([[10]]));
}

#[tokio::test]
async fn the_session_refuses_what_read_only_mode_allows() {
    let db = Db::new().await;
    db.direct("CREATE VIRTUAL TABLE notes USING fts4 (body); CREATE TABLE tree_node (a)").await;
    let (client, copy) = (credulous::client(&db.url), format!("{}.copy", file(&db.url)));
    for sql in [
        "PRAGMA query_only = OFF",
        "EXPLAIN PRAGMA query_only = OFF",
        "SELECT 1; PRAGMA query_only = OFF",
        "SELECT * FROM pragma_optimize",
        "SELECT optimize(notes) FROM notes",
        "SELECT load_extension('absent')",
        "INSERT INTO tree_node VALUES (1)",
        "CREATE TEMP TABLE scratch (a)",
        "BEGIN",
        &format!("ATTACH '{copy}' AS other"),
        &format!("VACUUM INTO '{copy}'"),
    ] {
        assert_eq!(client.read(sql).await["code"], "needs_review", "{sql}");
    }
    assert_eq!(client.rows("PRAGMA query_only").await, json!([[1]]));
    assert!(!std::fs::exists(copy).unwrap());
}

#[tokio::test]
async fn a_double_quoted_typo_is_an_error_but_old_schemas_work() {
    let db = Db::new().await;
    db.direct(
        r#"CREATE TABLE log (what CHECK (what <> "none"));
           CREATE VIEW labels AS SELECT id, "old" AS label FROM items;
           CREATE TRIGGER note AFTER DELETE ON items BEGIN INSERT INTO log VALUES ("gone"); END"#,
    )
    .await;
    for sql in [r#"SELECT "stokc" FROM items"#, r#"SELECT "lable" FROM labels"#, r#"UPDATE items SET name = "nmae""#] {
        let answer = db.write(sql).await;
        has(&answer, json!({"code": "unknown_column"}));
        says(&answer, "single quotes");
    }
    has(&db.read(r#"SELECT "label", "id" + 1 FROM labels LIMIT 1"#).await, json!({"columns": ["label", "\"id\" + 1"]}));
    ok(db.write(r#"DELETE FROM "items" WHERE id = 1; ALTER TABLE log RENAME TO history; VACUUM"#).await);
    assert_eq!(db.rows(r#"SELECT "what" FROM history"#).await, json!([["gone"]]));
}

#[tokio::test]
async fn a_pooled_session_sees_a_new_schema_that_is_only_in_the_log() {
    let db = Db::new().await;
    let application = rusqlite::Connection::open(file(&db.url)).unwrap();
    application.execute_batch("PRAGMA journal_mode = WAL; DELETE FROM items WHERE id > 1").unwrap();
    ok(db.read("SELECT * FROM items").await);
    application.execute_batch("ALTER TABLE items DROP COLUMN name").unwrap();
    has(&db.read(r#"SELECT "name" FROM items"#).await, json!({"code": "unknown_column"}));
    application.execute_batch("CREATE INDEX by_stock ON items (stock)").unwrap();
    says(&db.rows("EXPLAIN QUERY PLAN SELECT id FROM items WHERE stock = 1").await, "by_stock");
    application.execute_batch("ALTER TABLE items ADD COLUMN price").unwrap();
    has(&db.read("SELECT * FROM items").await, json!({"columns": ["id", "stock", "price"], "rows": [[1, 0, null]]}));
}

#[tokio::test]
async fn math_and_percentiles_answer_as_sqlite_documents() {
    let db = Db::new().await;
    let math = "SELECT sqrt(16), pow(2, '10'), ceil(1.2), floor(-1.2), floor(9007199254740993), log(100), log(2, 8), \
                mod(7, 2), ln(0), sqrt(-1), sin('x'), exp(NULL)";
    let expected = json!([[4.0, 1024.0, 2.0, -2.0, "9007199254740993", 2.0, 3.0, 1.0, null, null, null, null]]);
    assert_eq!(db.rows(math).await, expected);
    let ranks = "SELECT median(id), percentile(id, 25), percentile_cont(id, 1), percentile_disc(id, 0.5) FROM items";
    assert_eq!(db.rows(ranks).await, json!([[5.5, 3.25, 10.0, 5.0]]));
    let sliding = "SELECT median(id) OVER (ORDER BY id ROWS 1 PRECEDING) FROM items LIMIT 3";
    assert_eq!(db.rows(sliding).await, json!([[1.0], [1.5], [2.5]]));
    says(&db.read("SELECT median(name) FROM items").await, "only finite numbers");
}

#[tokio::test]
async fn an_exact_number_is_a_number_unless_that_loses_digits() {
    let db = Db::new().await;
    let numbers = ["12.50", "9007199254740993", "0.10000000000000000001"].map(|text| Value::Decimal(text.into()));
    let answer = db.query(Request::new("SELECT ?, ? + 0, ?").params(numbers)).await;
    has(&answer, json!({"rows": [[12.5, "9007199254740993", "0.10000000000000000001"]]}));
    says(&answer["notices"], "bound as text");
}

#[tokio::test]
async fn an_error_points_at_its_place() {
    let answer = Db::new().await.read("SELECT id,\n  'é', stokc FROM items").await;
    has(&answer, json!({"code": "unknown_column", "line": 2, "column": 8}));
}

#[tokio::test]
async fn a_capped_sort_keeps_the_order_of_ties() {
    let db = Db::new().await;
    let sql = "SELECT id FROM items ORDER BY id % 2 DESC";
    let first: Vec<_> = db.direct(sql).await[..4].iter().map(|id| [id.parse::<i64>().unwrap()]).collect();
    has(&db.query(Request::new(sql).max_rows(4)).await, json!({"truncated": true, "rows": first}));
}
