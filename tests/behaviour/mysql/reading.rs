//! Values of every type, parameters, and what the reading session holds and refuses.

use lazysql::Value;
use lazysql::gate::Request;
use serde_json::{Value as Json, json};

use super::{Db, is_mariadb};
use crate::credulous;
use crate::harness::{has, ok, says};
use crate::reads::MILLION_ROWS;
use crate::servers::proxied;

/// A column's type, a literal for it, the name that the type comes back under, and the value.
fn types() -> Vec<(&'static str, &'static str, &'static str, Json)> {
    vec![
        ("tinyint", "-128", "tinyint", json!(-128)),
        ("mediumint", "-8388608", "mediumint", json!(-8388608)),
        ("int(5) zerofill", "42", "int unsigned", json!(42)),
        ("bigint unsigned", "18446744073709551615", "bigint unsigned", json!("18446744073709551615")),
        ("decimal(30,2)", "12345678901234567890.10", "decimal", json!("12345678901234567890.10")),
        ("double", "1.7976931348623157e308", "double", json!(1.7976931348623157e308)),
        ("float(7,2)", "12345.67", "float", json!(12345.67)),
        ("bit(16)", "13877", "bit", json!(13877)),
        ("bit(64)", "18446744073709551615", "bit", json!("18446744073709551615")),
        ("year", "2024", "year", json!(2024)),
        ("date", "'0000-00-00'", "date", json!("0000-00-00")),
        ("date", "'2024-00-15'", "date", json!("2024-00-15")),
        ("datetime", "'2024-03-10 00:00:00'", "datetime", json!("2024-03-10 00:00:00")),
        ("datetime(3)", "'2024-03-10 02:30:00.05'", "datetime", json!("2024-03-10 02:30:00.050")),
        ("timestamp(6) NULL", "'2024-03-05 01:02:03.456789'", "timestamp", json!("2024-03-05 01:02:03.456789")),
        ("time(1)", "'-838:59:58.5'", "time", json!("-838:59:58.5")),
        ("enum('a','b')", "'b'", "enum", json!("b")),
        ("set('a','b')", "'a,b'", "set", json!("a,b")),
        ("varchar(4) CHARACTER SET latin1", "'é'", "varchar", json!("é")),
        ("text COLLATE utf8mb4_bin", "'😀'", "text", json!("😀")),
        ("binary(2)", "'a'", "binary", json!("0x6100")),
        ("blob", "x'deadbeef00ff'", "blob", json!("0xdeadbeef00ff")),
        ("point", "POINT(1, 2)", "geometry", json!("0x000000000101000000000000000000f03f0000000000000040")),
    ]
}

#[tokio::test]
async fn every_type_is_exact_in_both_protocols_and_in_returning() {
    let (db, types) = (Db::new().await, types());
    let list = |item: &dyn Fn(usize) -> String| (0..types.len()).map(item).collect::<Vec<_>>().join(", ");
    let (names, literals) = (list(&|n| format!("c{n}")), list(&|n| types[n].1.to_owned()));
    db.direct(&format!(
        "SET sql_mode = ''; CREATE TABLE every (f float, {}); INSERT INTO every VALUES (1234567.75, {literals})",
        list(&|n| format!("c{n} {}", types[n].0))
    ))
    .await;
    let mut type_names: Vec<_> = types.iter().map(|column| column.2).collect();
    let mut row: Vec<_> = types.iter().map(|column| column.3.clone()).collect();
    has(&db.read(&format!("SELECT {names} FROM every")).await, json!({"types": type_names, "rows": [row]}));

    type_names.insert(0, "float");
    row.insert(0, json!(1234567.75));
    let mut statements = vec!["SELECT * FROM every WHERE c0 < ?", "CALL everything(?)"];
    db.direct("CREATE PROCEDURE everything(n int) SELECT * FROM every").await;
    if is_mariadb(&db).await {
        statements.push("INSERT INTO every SELECT * FROM every WHERE c0 < ? LIMIT 1 RETURNING *");
    }
    for sql in statements {
        for param in [Value::Int(1), Value::Decimal("1.5".into())] {
            let answer = ok(db.submit(Request::new(sql).params([param])).await);
            assert_eq!((&answer["types"], &answer["rows"][0]), (&json!(type_names), &json!(row)), "{sql}");
        }
    }
}

#[tokio::test]
async fn floats_and_computed_bits_keep_their_values() {
    let db = Db::new().await;
    db.direct("CREATE TABLE t (f float, b bit(8), j json); INSERT INTO t VALUES (0.1, 65, '[9007199254740993]')").await;
    assert_eq!(db.rows("SELECT f, j FROM t").await, json!([[0.1, "[9007199254740993]"]]));
    assert_eq!(db.rows("SELECT MAX(b), IFNULL(MAX(b), MAX(b)) FROM t").await, json!([[65, 65]]));
    let answer = db.read("SELECT f, 2-'1:a' FROM t").await;
    has(&answer, if is_mariadb(&db).await { json!({"rows": [[0.1, 1.0]]}) } else { json!({"status": "error"}) });
    has(&db.read("SELECT 2-'1:a' AS n").await, json!({"rows": [[1.0]]}));
}

#[tokio::test]
async fn parameters_fit_limit_any_collation_and_exact_arithmetic() {
    let db = Db::new().await;
    db.direct(
        "CREATE TABLE t (l varchar(4) CHARACTER SET latin1, u varchar(4) COLLATE utf8mb4_unicode_ci, \
         d decimal(30,2), f float); INSERT INTO t VALUES ('é', 'É', 12345678901234567890.12, 1)",
    )
    .await;
    let cent = || Value::Decimal("0.01".into());
    let update = Request::new("UPDATE t SET d = d + ? WHERE l = ? AND u = ? LIMIT ?");
    has(&db.submit(update.params([cent(), "é".into(), "é".into(), 1.into()])).await, json!({"rowsAffected": 1}));
    for other in ["1", "f"] {
        let sql = format!("SELECT CAST(d + ? AS decimal(30,2)), {other} FROM t WHERE l = ? AND u LIKE ? LIMIT ?");
        let answer = db.query(Request::new(sql).params([cent(), "é".into(), "é".into(), 1.into()])).await;
        assert_eq!(ok(answer)["rows"][0][0], "12345678901234567890.14", "{other}");
    }
    assert_eq!(db.rows("SELECT @lazysql0").await, json!([[null]]));
}

#[tokio::test]
async fn show_describe_and_explain_leave_the_session_clean() {
    let db = Db::new().await;
    for sql in ["SHOW TABLES LIKE 'i%'", "DESCRIBE items", "SHOW CREATE TABLE items", "EXPLAIN SELECT * FROM items"] {
        let answer = db.read(sql).await;
        has(&answer, json!({"status": "ok", "notices": null}));
        assert!(!answer["rows"].to_string().contains("0x"), "{answer}");
        assert_eq!(db.rows("SELECT 1").await, json!([[1]]));
    }
}

#[tokio::test]
async fn the_row_cap_leaves_a_plan_as_it_is() {
    let db = Db::new().await;
    let sql = "EXPLAIN FORMAT=JSON SELECT * FROM items ORDER BY name";
    let plan = ok(db.query(Request::new(sql).max_rows(1)).await)["rows"][0][0].take();
    assert_eq!(plan, db.direct(sql).await[0]);
}

#[tokio::test]
async fn warnings_come_with_their_own_read_only() {
    let db = Db::new().await;
    for sql in ["SELECT CAST('7x' AS signed)", "SELECT CAST('7x' AS signed), CAST(id AS float) FROM items LIMIT 1"] {
        has(&db.read(sql).await, json!({"notices": ["WARNING: Truncated incorrect INTEGER value: '7x'"]}));
        has(&db.read("SELECT 7").await, json!({"notices": null}));
    }
}

#[tokio::test]
async fn a_warm_read_is_one_round_trip() {
    let db = Db::new().await;
    let (proxy, _) = proxied(&db).await;
    let client = credulous::client(&proxy.url);
    ok(client.read("SELECT 1").await);
    let before = proxy.requests();
    ok(client.read("SELECT * FROM items").await);
    assert_eq!(proxy.requests() - before, 1);
}

#[tokio::test]
async fn what_a_function_sets_never_reaches_the_next_read() {
    let db = Db::new().await;
    db.direct(
        "CREATE FUNCTION unsettle(fails int) RETURNS int NO SQL BEGIN
           SET NAMES gbk, sql_select_limit = 1;
           IF fails THEN SIGNAL SQLSTATE '45000'; END IF;
           RETURN 1;
         END",
    )
    .await;
    let client = credulous::client(&db.url);
    let state = "SELECT @@character_set_client, @@sql_select_limit";
    for sql in ["SELECT unsettle(0)", "SELECT unsettle(1)", "SELECT CAST(unsettle(0) AS float)"] {
        assert_eq!(client.rows(state).await, json!([["utf8mb4", 201]]));
        assert_eq!(client.read(sql).await["status"] == "ok", !sql.contains('1'), "{sql}");
        assert_eq!(client.rows(state).await, json!([["utf8mb4", 201]]), "{sql}");
    }
}

#[tokio::test]
async fn a_limit_past_the_cap_is_stopped_on_the_server() {
    let db = Db::new().await;
    let running =
        "SELECT count(*) - 1 FROM information_schema.processlist WHERE db = DATABASE() AND command <> 'Sleep'";
    for first in ["1", "CAST(a.id AS float)"] {
        let rows = MILLION_ROWS.replacen("a.id", first, 1);
        let answer = db.read(&format!("{rows}, items g, items h, items i, items j LIMIT 10000000000")).await;
        has(&answer, json!({"status": "ok", "truncated": true}));
        db.until(running, "0").await;
        assert_eq!(db.rows("SELECT 7").await, json!([[7]]));
    }
}

#[tokio::test]
async fn an_idle_session_holds_no_lock_or_snapshot_even_after_an_error() {
    let db = Db::new().await;
    for (n, sql) in ["SELECT * FROM items", "SELECT (SELECT id FROM items) FROM items"].into_iter().enumerate() {
        db.read(sql).await;
        db.direct(&format!("SET lock_wait_timeout = 5; ALTER TABLE items COMMENT '{n}'; UPDATE items SET stock = {n}"))
            .await;
        assert_eq!(db.rows("SELECT max(stock) FROM items").await, json!([[n]]));
    }
}

#[tokio::test]
async fn both_read_only_flags_hold_before_and_after_an_error() {
    let db = Db::new().await;
    db.direct("CREATE FUNCTION bump() RETURNS int NO SQL BEGIN UPDATE items SET stock = 1; RETURN 1; END").await;
    let client = credulous::client(&db.url);
    let mut writes = vec!["SELECT bump()", "TRUNCATE items", "SELECT * FROM items FOR UPDATE"];
    if is_mariadb(&db).await {
        writes.push("SET STATEMENT tx_read_only = 0 FOR UPDATE items SET stock = 1");
    }
    for sql in writes {
        ok(client.read("SELECT 1").await);
        for _ in 0..2 {
            assert_eq!(client.read(sql).await["code"], "needs_review", "{sql}");
        }
    }
    assert_eq!(db.stock().await, 0);
}

#[tokio::test]
async fn the_server_has_a_deadline_of_its_own() {
    let db = Db::new().await;
    let millis = if is_mariadb(&db).await { "@@max_statement_time * 1000" } else { "@@max_execution_time" };
    assert_eq!(db.rows(&format!("SELECT {millis} = 31000")).await, json!([[1]]));
}

#[tokio::test]
async fn a_syntax_error_points_at_its_place() {
    let db = Db::new().await;
    for tail in [String::new(), ", 'é'".repeat(60)] {
        let answer = db.read(&format!("SELECT 'é',\n  id FROM items WHERE WHERE id IN (1{tail})")).await;
        has(&answer, json!({"code": "syntax_error", "sqlstate": "42000", "line": 2, "column": 23}));
        says(&answer["message"], "near");
    }
}

#[tokio::test]
async fn the_row_cap_never_reaches_a_cursor_inside_a_function() {
    let db = Db::new().await;
    db.direct(
        "CREATE FUNCTION walked() RETURNS int READS SQL DATA BEGIN
           DECLARE n, x int DEFAULT 0;
           DECLARE c CURSOR FOR SELECT id FROM items;
           DECLARE EXIT HANDLER FOR NOT FOUND RETURN n;
           OPEN c; LOOP FETCH c INTO x; SET n = n + 1; END LOOP;
         END;
         CREATE VIEW behind AS SELECT walked() AS n",
    )
    .await;
    for sql in ["SELECT walked()", "SELECT n FROM behind"] {
        has(&db.query(Request::new(sql).max_rows(2)).await, json!({"rows": [[10]]}));
    }
}
