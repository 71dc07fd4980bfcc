//! Routines, counts, and what stays when MySQL can't roll back.

use lazysql::Value;
use lazysql::gate::Request;
use mysql_async::prelude::Queryable;
use serde_json::json;

use super::{Db, connect, is_mariadb};
use crate::harness::{has, ok, says};
use crate::proxy::Cut;
use crate::servers::proxied;
use crate::writes::RESTOCK;

const TWIN: &str = "INSERT INTO items VALUES (1, 'twin', 0)";

#[tokio::test]
async fn routines_and_triggers_can_be_created_and_called() {
    let db = Db::new().await;
    ok(db.write("CREATE PROCEDURE two() body:begin SELECT id FROM items; SELECT 'a:b' AS b; END").await);
    ok(db.write("CREATE TRIGGER t BEFORE UPDATE ON items FOR EACH ROW SET NEW.name = 'touched'").await);
    let answer = ok(db.write("CALL two()").await);
    assert_eq!((&answer["results"][0]["rows"][9], &answer["results"][1]["rows"]), (&json!([10]), &json!([["a:b"]])));
    has(&db.write(RESTOCK).await, json!({"rowsAffected": 3}));
    assert_eq!(db.direct("SELECT name FROM items WHERE id = 1").await, ["touched"]);
}

/// The driver sends plain text only after a refusal to prepare it, so this order of checks is what stops stacking.
#[tokio::test]
async fn the_server_finds_a_second_statement_before_it_refuses_to_prepare_the_first() {
    let db = Db::new().await;
    let mut conn = connect(&db.url).await;
    for first in [
        "CREATE PROCEDURE p() BEGIN DO 1; END",
        "CREATE FUNCTION f() RETURNS int NO SQL RETURN 1",
        "CREATE TRIGGER t BEFORE INSERT ON items FOR EACH ROW SET @a = 1",
        "CREATE EVENT e ON SCHEDULE EVERY 1 DAY DO DO 1",
        "LOCK TABLES items WRITE",
        "PREPARE s FROM 'DO 1'",
    ] {
        let refusal = conn.prep(format!("{first}; DROP TABLE items")).await.unwrap_err();
        assert!(matches!(&refusal, mysql_async::Error::Server(error) if error.code == 1064), "{first}: {refusal}");
    }
}

#[tokio::test]
async fn a_script_can_ask_for_its_warnings() {
    let answer = ok(Db::new().await.write("INSERT IGNORE INTO items VALUES (1, '', 0); show  warnings").await);
    says(&answer["results"][1]["rows"], "Duplicate entry");
}

#[tokio::test]
async fn each_matched_row_counts_once() {
    let db = Db::new().await;
    for (sql, rows) in [
        ("REPLACE INTO items VALUES (1, 'a', ?)", 1),
        ("REPLACE INTO items VALUES (1, 'b', ?), (11, 'b', 0)", 2),
        ("INSERT INTO items VALUES (1, 'c', ?), (2, 'c', 0) ON DUPLICATE KEY UPDATE stock = stock + 1", 2),
        ("INSERT IGNORE INTO items VALUES (1, 'd', ?), (2, 'd', 0)", 0),
        ("INSERT INTO items SELECT (SELECT max(id) FROM items) + id, 'returning', ? FROM items WHERE id < 4", 3),
        ("UPDATE items SET name = 'returning', stock = ? WHERE id < 5", 4),
    ] {
        for param in [Value::Int(1), Value::Decimal("2.0".into())] {
            assert_eq!(ok(db.submit(Request::new(sql).params([param])).await)["rowsAffected"], rows, "{sql}");
        }
    }
}

#[tokio::test]
async fn a_script_keeps_its_variables_counts_and_table_locks() {
    let db = Db::new().await;
    let answer = ok(db.write(&format!("SET @n = 5; {RESTOCK}; SELECT ROW_COUNT(), @n")).await);
    says(&answer, "[[3,5]]");
    ok(db.write(&format!("LOCK TABLES items WRITE; {RESTOCK}; UNLOCK TABLES")).await);
    assert_eq!(db.stock().await, 6);
}

#[tokio::test]
async fn a_table_that_cannot_roll_back_makes_a_failure_partial() {
    let db = Db::new().await;
    db.direct("CREATE TABLE loose (id int PRIMARY KEY) ENGINE = MyISAM").await;
    for script in [&format!("INSERT INTO loose VALUES (1); {RESTOCK}; {TWIN}"), "INSERT INTO loose VALUES (2), (2)"] {
        let answer = db.write(script).await;
        has(&answer, json!({"status": "partial"}));
        says(&answer["note"], "MyISAM");
    }
    has(&db.write(&format!("{RESTOCK}; {TWIN}")).await, json!({"status": "error"}));
    let (proxy, client) = proxied(&db).await;
    proxy.cut("cut here", Cut::BeforeAnswer);
    has(
        &client.write("INSERT INTO loose VALUES (3); UPDATE items SET name = 'cut here'").await,
        json!({"status": "partial"}),
    );
    assert_eq!((db.stock().await, db.direct("SELECT id FROM loose").await.len()), (0, 3));
}

#[tokio::test]
async fn a_routine_that_commits_makes_a_failure_partial() {
    for body in ["COMMIT", "BEGIN COMMIT; START TRANSACTION; END", &format!("BEGIN COMMIT; {TWIN}; END")] {
        let db = Db::new().await;
        db.direct(&format!("CREATE PROCEDURE p() {body}")).await;
        has(&db.write(&format!("{RESTOCK}; CALL p(); {RESTOCK}; {TWIN}")).await, json!({"status": "partial"}));
        assert_eq!(db.stock().await, 3, "{body}");
    }
}

#[tokio::test]
async fn ddl_that_half_ran_is_partial_and_no_other() {
    let db = Db::new().await;
    for sql in ["DROP TABLE absent", "CREATE TABLE items (a int, b int)", "ALTER TABLE items ADD a int, DROP b"] {
        has(&db.write(sql).await, json!({"status": "error", "note": "Nothing was changed."}));
    }
    let answer = db.write("DROP TABLE items, absent").await;
    let is_gone = db.direct("SHOW TABLES").await.is_empty();
    assert_eq!(is_gone, is_mariadb(&db).await);
    has(&answer, json!({"status": if is_gone { "partial" } else { "error" }}));
}

#[tokio::test]
async fn a_deadlock_changes_nothing() {
    let db = Db::new().await;
    let mut rival = connect(&db.url).await;
    // The server rolls back the smaller transaction.
    rival.query_drop("BEGIN; UPDATE items SET name = 'rival' WHERE id > 3").await.unwrap();
    let script = "UPDATE items SET stock = 1 WHERE id = 1; UPDATE items SET stock = 1 WHERE id = 9";
    let (answer, ()) = tokio::join!(db.write(script), async {
        let waiting =
            "SELECT count(*) FROM information_schema.processlist WHERE db = DATABASE() AND info LIKE '%9 FOR UPDATE'";
        db.until(waiting, "1").await;
        rival.query_drop("UPDATE items SET name = 'rival' WHERE id = 1; ROLLBACK").await.unwrap();
    });
    has(&answer, json!({"status": "error", "sqlstate": "40001", "note": "Nothing was changed."}));
    assert_eq!(db.stock().await, 0);
}

#[tokio::test]
async fn a_connection_lost_during_ddl_is_unknown() {
    let db = Db::new().await;
    let (proxy, client) = proxied(&db).await;
    // The packet that executes a prepared statement starts so.
    proxy.cut("\n\0\0\0\x17", Cut::BeforeAnswer);
    has(&client.write("CREATE TABLE notes (id int)").await, json!({"status": "unknown"}));
}
