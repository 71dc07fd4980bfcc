//! Checks of paging, exports and the everyday statements that are built from values.

use serde_json::{Value as Json, json};

use super::{Db, Engine, has, ok, says};
use crate::crud::{Filter, Operation, rows_from_json};
use crate::gate::Request;
use crate::render::Format;

async fn run<E: Engine>(db: &Db<E>, table: &str, operation: Operation) -> Json {
    serde_json::from_str(&db.gate.submit_operation(table, &operation, Request::default()).await.text).unwrap()
}

fn filter(expression: &str, params: &str) -> Filter {
    Filter { expression: expression.into(), params: crate::params_from_json(params).unwrap() }
}

/// Offsets neither skip nor repeat a row.
pub async fn pages_cover_every_row_once<E: Engine>(db: &Db<E>) {
    let mut ids = Vec::new();
    for offset in [0, 4, 8] {
        let mut request = Request::new("SELECT id FROM items ORDER BY id DESC").max_rows(4);
        request.offset = offset;
        let page = ok(db.query(request).await);
        let more =
            (offset < 8).then(|| format!("More rows follow (the row limit); repeat with offset {}.", offset + 4));
        has(&page, json!({"more": more}));
        ids.extend(page["rows"].as_array().unwrap().iter().map(|row| row[0].as_i64().unwrap()));
    }
    assert_eq!(ids, Vec::from_iter((1..=10).rev()));
    says(&db.query(Request::new("SELECT id FROM items").max_rows(4)).await["more"], "no stable order");
}

/// A read without a cap delivers everything.
pub async fn an_export_streams_every_row_uncut<E: Engine>(db: &Db<E>) {
    let export = async |sql: String, format| {
        let (mut request, mut out) = (Request::new(sql), Vec::new());
        request.caller.format = format;
        let response = db.gate.export(request, &mut out).await;
        assert_eq!(response.error, None);
        (String::from_utf8(out).unwrap(), response.fields["rowCount"].clone())
    };
    let (csv, count) =
        export("SELECT a.id, b.name FROM items a, items b, items c, items d, items e".into(), Format::Csv).await;
    assert_eq!((csv.lines().count(), count), (100_001, json!(100_000)));
    let (whole, _) = export(format!("SELECT {} AS t FROM items WHERE id < 3", E::HUGE_TEXT), Format::Json).await;
    let rows = serde_json::from_str::<Json>(&whole).unwrap()["rows"].take();
    assert_eq!([&rows[0], &rows[1]].map(|row| row[0].as_str().unwrap().len()), [5_000_000; 2]);
}

/// The catalog finds a table, and lists the names near a wrong one.
pub async fn head_and_count_read_a_table<E: Engine>(db: &Db<E>) {
    let head = run(db, "items", Operation::Head(2)).await;
    has(&head, json!({"rows": [[1, "item 1", 0], [2, "item 2", 0]], "truncated": null}));
    has(&run(db, "items", Operation::Count(None)).await, json!({"columns": ["count"], "rows": [[10]]}));
    let some = filter("id > ? OR name = ?", r#"[8, "item 1"]"#);
    has(&run(db, "items", Operation::Count(Some(some))).await, json!({"rows": [[3]]}));
    let missing = run(db, "itmes", Operation::Head(1)).await;
    has(&missing, json!({"code": "unknown_table"}));
    says(&missing, "items");
}

/// The catalog knows keys and numbered columns, and odd names are quoted.
pub async fn insert_returns_the_generated_keys<E: Engine>(db: &Db<E>) {
    let connection = db.gate.connection(None).unwrap();
    let quote = |name| db.gate.registry().driver(&connection.target).unwrap().dialect().quote(name);
    let (table, column) = (quote("Odd \"t`"), quote("a; b"));
    db.direct(&format!("CREATE TABLE {table} (id {}, {column} varchar(20), n integer DEFAULT 7)", E::NUMBERED_KEY))
        .await;
    let insert = |json| run(db, &table, Operation::Insert(rows_from_json(json).unwrap()));

    let added = insert(r#"[{"a; b": "'); --"}, {"A; B": null, "id": null}]"#).await;
    has(&added, json!({"status": "ok", "rowsAffected": 2}));
    says(&added, r#""rows":[[1],[2]]"#);
    has(&insert(r#"[{"n": 1}, {}]"#).await, json!({"status": "ok", "rowsAffected": 2}));
    let all = json!([[1, "'); --", 7], [2, null, 7], [3, null, 1], [4, null, 7]]);
    has(&run(db, &table, Operation::Head(9)).await, json!({"rows": all}));
    has(&insert(r#"{"m": 1}"#).await, json!({"code": "unknown_column"}));
}

/// Values and filters never become other SQL.
pub async fn update_and_delete_bind_their_values<E: Engine>(db: &Db<E>) {
    let set = rows_from_json(r#"{"stock": 5, "name": "it's ?"}"#).unwrap().remove(0);
    has(&run(db, "items", Operation::Update(set, filter("id <= ?", "[2]"))).await, json!({"rowsAffected": 2}));
    assert_eq!(db.stock().await, 10);
    has(
        &run(db, "items", Operation::Delete(filter("id = 1) OR (1 = 1", "[]"))).await,
        json!({"code": "invalid_argument"}),
    );
    has(&run(db, "items", Operation::Delete(filter("name = ?", r#"["it's ?"]"#))).await, json!({"rowsAffected": 2}));
    assert_eq!(db.direct("SELECT count(*) FROM items").await, ["8"]);
}
