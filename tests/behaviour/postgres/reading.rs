use lazysql::Value;
use lazysql::gate::Request;
use serde_json::json;

use super::Db;
use crate::credulous;
use crate::harness::{Client, has, ok, says};
use crate::reads::values_are_exact;
use crate::servers::proxied;

pub const CUSTOM_TYPES: &str = "CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE EXTENSION hstore";

/// Changes every setting that decides how the database lexes SQL or writes a value.
pub async fn unsettle(db: &Db) {
    for setting in [
        "standard_conforming_strings = off",
        "client_encoding = GBK",
        "extra_float_digits = -5",
        "bytea_output = escape",
        "DateStyle = 'German, DMY'",
        "IntervalStyle = iso_8601",
    ] {
        db.direct(&format!("ALTER DATABASE {} SET {setting}", db.name)).await;
    }
}

#[tokio::test]
async fn a_databases_own_settings_change_no_value() {
    let db = Db::new().await;
    unsettle(&db).await;
    db.direct(&format!("ALTER DATABASE {} SET TimeZone = 'Asia/Tokyo'", db.name)).await;
    values_are_exact::<super::Postgres>(db.as_ref()).await;
    let kept = db.rows("SELECT date '01/02/2024', timestamptz '2024-03-05 01:02:03Z'").await;
    assert_eq!(kept, json!([["2024-02-01", "2024-03-05 10:02:03+09"]]));
}

#[tokio::test]
async fn custom_types_have_names_and_text_at_any_size() {
    let db = Db::new().await;
    db.direct(CUSTOM_TYPES).await;
    let sql = "SELECT $1::mood, ARRAY['sad'::mood], 'a=>1'::hstore, i, ARRAY[1] FROM items i WHERE id = $2";
    let types = json!(["mood", "mood[]", "hstore", "items", "int4[]"]);
    let row = json!(["glad", "{sad}", r#""a"=>"1""#, r#"(1,"item 1",0)"#, "{1}"]);
    for (id, rows) in [(1, json!([row])), (0, json!([]))] {
        let answer = Client::new(&db.url).query(Request::new(sql).params(["glad".into(), id.into()])).await;
        has(&answer, json!({"types": types, "rows": rows}));
    }
    // Far more than is held while the type's name is unknown.
    let mut many = Request::new("SELECT n, 'sad'::mood FROM generate_series(1, 200000) n");
    many.offset = 199_998;
    has(&db.query(many).await, json!({"types": ["int4", "mood"], "rows": [[199_999, "sad"], [200_000, "sad"]]}));
}

#[tokio::test]
async fn parameters_take_the_type_that_their_place_needs() {
    let db = Db::new().await;
    let sql = "SELECT substr('abc', $1), $2 + 0.0, $3::float8, NOT $4, 2 = ANY($5), date '2024-01-02' > $6";
    let params = [2.into(), Value::Decimal("0.10000000000000000001".into()), Value::Float(1e-300), true.into()];
    let request = Request::new(sql).params(params.into_iter().chain(["{1,2}".into(), "2024-01-01".into()]));
    has(&db.query(request).await, json!({"rows": [["bc", "0.10000000000000000001", 1e-300, false, true, true]]}));
    let script = db.query(Request::new("SELECT $2::int; SELECT $1::int").params([1.into(), 2.into()])).await;
    assert_eq!([&script["results"][0]["rows"], &script["results"][1]["rows"]], [&json!([[2]]), &json!([[1]])]);
}

#[tokio::test]
async fn errors_point_into_the_authors_text() {
    let db = Db::new().await;
    let typo = db.read("-- é\nSELECT 'é', stok FROM items").await;
    has(&typo, json!({"sqlstate": "42703", "line": 2, "column": 13}));
    says(&typo["hint"], "items.stock");
    has(&db.read("SELECT id FROM items WHERE").await, json!({"message": "syntax error at end of input", "column": 27}));
}

#[tokio::test]
async fn statements_that_are_not_queries_are_read_and_capped_too() {
    let db = Db::new().await;
    assert_eq!(db.rows("SHOW transaction_read_only").await, json!([["on"]]));
    has(&db.query(Request::new("SHOW ALL").max_rows(3)).await, json!({"status": "ok", "truncated": true}));
    says(&db.rows("EXPLAIN ANALYZE SELECT 2").await, "actual");
    says(&db.rows("EXPLAIN UPDATE items SET stock = 1").await, "Update on items");
    assert_eq!(db.stock().await, 0);
    let csv = db.rows("COPY (SELECT id, name FROM items ORDER BY id LIMIT 1) TO STDOUT (FORMAT csv, HEADER)").await;
    assert_eq!(csv, json!([["id,name"], ["1,item 1"]]));
}

#[tokio::test]
async fn an_endless_copy_stops_at_the_cap_and_the_session_lives_on() {
    let db = Db::new().await;
    let session = db.rows("SELECT pg_backend_pid()").await;
    let endless = Request::new("COPY (SELECT generate_series(1, 100000000000)) TO STDOUT").max_rows(2);
    has(&db.query(endless).await, json!({"truncated": true, "rows": [["1"], ["2"]]}));
    assert_eq!(db.rows("SELECT pg_backend_pid()").await, session);
}

#[tokio::test]
async fn a_large_table_is_read_from_its_start_after_a_capped_read() {
    let db = Db::new().await;
    // Scans share their position on a table larger than a quarter of shared_buffers, 128 MB by default.
    db.direct("CREATE TABLE wide WITH (fillfactor = 10) AS SELECT n, repeat('x', 500) FROM generate_series(1, 5000) n")
        .await;
    for offset in [3000, 0] {
        let mut page = Request::new("SELECT n FROM wide").max_rows(1);
        page.offset = offset;
        has(&db.query(page).await, json!({"rows": [[offset + 1]]}));
    }
}

#[tokio::test]
async fn a_warm_read_is_one_request() {
    let db = Db::new().await;
    db.direct(CUSTOM_TYPES).await;
    let (proxy, client) = proxied(&db).await;
    let read = || Request::new("SELECT name, 'sad'::mood FROM items WHERE id = $1").params([1.into()]);
    ok(client.query(read()).await);
    let before = proxy.requests();
    ok(client.query(read()).await);
    assert_eq!(proxy.requests() - before, 1);
    assert_eq!(proxy.requests_with("bytea_output"), 1, "a direct session is pinned once");
}

#[tokio::test]
async fn a_run_of_reads_keeps_its_deadline_and_its_check_for_writes() {
    let db = Db::new().await;
    // Vetting doesn't see a domain's check.
    db.direct("CREATE DOMAIN sly AS int CHECK (lo_create(0) > 0 AND pg_advisory_lock(VALUE) IS NOT NULL)").await;
    let (proxy, client) = proxied(&db).await;
    let state = "SELECT current_setting('statement_timeout'), count(*) FROM pg_locks \
        WHERE locktype = 'advisory' AND pid = pg_backend_pid()";
    for _ in 0..2 {
        assert_eq!(client.rows(state).await, json!([["30s", 0]]));
        assert_eq!(client.rows(state).await, json!([["30s", 0]]));
        has(&client.read("SELECT 1::sly").await, json!({"code": "needs_review"}));
    }
    assert_eq!(client.rows(state).await, json!([["30s", 0]]));
    assert!(proxy.requests_with("txid_current_if_assigned") <= 3, "the check's plan is kept");
}

#[tokio::test]
async fn the_cap_holds_whatever_limit_a_query_has() {
    let db = Db::new().await;
    let ids = "SELECT id FROM items ORDER BY id";
    for (sql, is_cut) in [
        (format!("{ids} LIMIT 2"), false),
        (format!("{ids} LIMIT 3"), true),
        (format!("{ids} LIMIT 9"), true),
        (format!("{ids} LIMIT ALL"), true),
        (format!("{ids} FETCH FIRST 2 ROWS ONLY"), false),
        (format!("WITH w AS (SELECT 1) ({ids} LIMIT 2)"), false),
        (format!("SELECT 1 UNION {ids}").replace("BY id", "BY 1"), true),
    ] {
        let answer = db.query(Request::new(&sql).max_rows(2)).await;
        assert_eq!((&answer["rows"], answer["truncated"] == true), (&json!([[1], [2]]), is_cut), "{sql}");
    }
}

#[tokio::test]
async fn the_server_gets_the_deadline_but_keeps_a_shorter_one() {
    let db = Db::new().await;
    assert_eq!(db.rows("SHOW statement_timeout").await, json!([["30s"]]));
    db.direct(&format!("ALTER DATABASE {} SET statement_timeout = '1s'", db.name)).await;
    has(&Client::new(&db.url).read("SELECT pg_sleep(5)").await, json!({"code": "timeout"}));
}

#[tokio::test]
async fn the_session_stops_writes_that_the_classifier_missed() {
    let db = Db::new().await;
    db.direct("CREATE SEQUENCE tickets").await;
    let client = credulous::client(&db.url);
    for sql in [
        "DELETE FROM items",
        "WITH gone AS (DELETE FROM items RETURNING id) SELECT * FROM gone",
        "SELECT nextval('tickets')",
        "SELECT lo_create(0)",
        "EXPLAIN ANALYZE SELECT * INTO copied FROM items",
        "COPY items FROM STDIN",
    ] {
        has(&client.read(sql).await, json!({"code": "needs_review"}));
    }
    for sql in ["COMMIT; DELETE FROM items", "DO $$ BEGIN COMMIT; DELETE FROM items; END $$", "VACUUM FULL items"] {
        assert_ne!(client.read(sql).await["status"], "ok", "{sql}");
    }
    assert_ne!(client.read("SELECT set_config('transaction_read_only', NULL, true)").await["status"], "ok");
    let left = "SELECT (count(*), to_regclass('copied'), (SELECT count(*) FROM pg_largeobject_metadata)) FROM items";
    assert_eq!(db.direct(left).await, ["(10,,0)"]);
}

#[tokio::test]
async fn nothing_of_a_read_stays_on_its_session() {
    let db = Db::new().await;
    let client = credulous::client(&db.url);
    let state = "SELECT pg_backend_pid(), current_setting('search_path'), \
        (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()), \
        (SELECT count(*) FROM pg_prepared_statements), (SELECT count(*) FROM pg_listening_channels())";
    let before = client.rows(state).await;
    for (sql, status) in [
        ("SELECT pg_advisory_lock(1), set_config('search_path', 'elsewhere', false)", "ok"),
        ("SELECT pg_advisory_lock(n), 1 / (n - 2) FROM generate_series(1, 2) n", "error"),
        ("LISTEN news", "ok"),
    ] {
        has(&client.read(sql).await, json!({"status": status}));
        assert_eq!(client.rows(state).await, before, "{sql}");
    }
}

#[tokio::test]
async fn a_reads_notices_come_with_its_rows() {
    let db = Db::new().await;
    db.direct(
        "CREATE FUNCTION loud() RETURNS int STABLE LANGUAGE plpgsql AS $$ BEGIN RAISE WARNING 'hm'; RETURN 1; END $$",
    )
    .await;
    has(&credulous::client(&db.url).read("SELECT loud()").await, json!({"notices": ["WARNING: hm"], "rows": [[1]]}));
}
