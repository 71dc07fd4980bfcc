//! What only SQLite has.

use super::{Shop, ask, contains, shop};
use crate::harness::Db;
use crate::sqlite::Sqlite;

impl Shop for Sqlite {
    const SHOP: &str = include_str!("sqlite.sql");
    const ORDER: &str = "\"Order\"";
    const ANALYZE_BIG: &str = "ANALYZE big";
    const FORBIDDEN_CALL: &str = "load_extension('absent')";
}

super::schema_suite!(Sqlite);

#[tokio::test]
async fn a_broken_view_and_shadow_tables_dont_spoil_the_map() {
    let db = Db::<Sqlite>::new().await;
    shop(&db).await;
    let map = db.objects(ask(|_| {})).await;
    contains(&map, &["view broken -- \"Can't be read: no such table", "\nnotes: body"]);
    assert!(!map.contains("notes_data"), "{map}");
    assert_eq!(db.object("customer").await.column("mood").unwrap().comment.as_deref(), Some("How they feel"));
    let order = db.object("Order").await;
    let partial = &order.indexes[1];
    assert_eq!(
        (partial.predicate.as_deref(), partial.parts[1].expression.as_deref()),
        (Some("net > 5"), Some("abs(shop)"))
    );
    assert!(order.referenced_by[0].deferred && order.referenced_by[0].name == "of_order");
}

#[tokio::test]
async fn a_large_table_is_estimated_and_a_sparse_one_counted() {
    let db = Db::<Sqlite>::new().await;
    for (table, step, rows) in [("dense", 1, 150_000), ("sparse", 1_000_000, 2_000)] {
        let series = format!("WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s LIMIT {rows})");
        db.direct(&format!("CREATE TABLE {table} (id INTEGER PRIMARY KEY, v)")).await;
        db.direct(&format!("INSERT INTO {table} {series} SELECT n * {step}, 'value' FROM s")).await;
        let found = db.object(table).await;
        assert_eq!((found.rows, found.rows_exact), (Some(rows), step > 1));
    }
}

#[tokio::test]
async fn among_very_many_tables_the_map_has_names_and_a_table_its_referrers() {
    let db = Db::<Sqlite>::new().await;
    let parts: String = (0..1_001).map(|n| format!("CREATE TABLE part_{n} (item REFERENCES items);")).collect();
    let quoted = r#"CREATE TABLE "O""Hara" (id INTEGER PRIMARY KEY); CREATE TABLE visit (host References "o""hara")"#;
    db.direct(&format!("BEGIN; {parts} {quoted}; COMMIT")).await;
    contains(&db.objects(ask(|_| {})).await, &["1004 tables. Too large for columns", "part_999 visit"]);
    contains(&db.objects(ask(|request| request.offset = 1_002)).await, &["item? >items"]);
    assert_eq!(db.object("items").await.referenced_by.len(), 1_001);
    assert_eq!(db.object("O\"Hara").await.referenced_by[0].table.name, "visit");
}
