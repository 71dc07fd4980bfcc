//! What is particular to writes in T-SQL.

use lazysql::Value;
use lazysql::crud::{Operation, rows_from_json};
use lazysql::gate::Request;
use serde_json::json;

use super::Db;
use crate::harness::{self, Engine, has, ok, says};
use crate::writes::RESTOCK;

pub async fn batches_share_one_transaction<E: Engine>(db: &harness::Db<E>) {
    let script = "CREATE VIEW low AS SELECT id FROM items WHERE stock = 0\r\nGO\r\n\
                  DECLARE @more int = 5\r\nUPDATE items SET stock = @more WHERE id = 1\r\n\
                  UPDATE items SET stock = @more + 1 WHERE id = 2\r\ngo\r\n";
    let failed = db.write(&format!("{script}INSERT INTO items VALUES (1, 'twin', 0)")).await;
    has(&failed, json!({"status": "error", "statement": 3, "line": 7, "note": "Nothing was changed."}));
    assert_eq!(db.stock().await, 0);
    says(&ok(db.write(script).await), "aren't counted");
    assert_eq!((db.stock().await, db.rows("SELECT count(*) FROM low").await), (11, json!([[8]])));
}

const LOGGED: &str = "CREATE TABLE log (id int)\nGO
CREATE TRIGGER logged ON items AFTER INSERT, UPDATE AS BEGIN INSERT INTO log SELECT id FROM items END";

pub async fn counts_leave_out_triggers_and_survive_nocount(db: &Db) {
    db.direct(LOGGED).await;
    has(&db.write(&format!("SET NOCOUNT ON; {RESTOCK}")).await, json!({"rowsAffected": 3}));
    let bound = Request::new("UPDATE items SET stock = 9 WHERE id <= @P1").params([2.into()]);
    has(&db.submit(bound).await, json!({"rowsAffected": 2}));
    has(&db.write("DECLARE @id int = 7; DELETE FROM items WHERE id >= @id").await, json!({"rowsAffected": 4}));
    let returned = db.write("DELETE FROM log OUTPUT deleted.id WHERE id = 1").await;
    has(&returned, json!({"rowsAffected": 2, "rows": [[1], [1]]}));
}

pub async fn null_binds_to_any_type(db: &Db) {
    db.direct("CREATE TABLE odd (a varbinary(9), b date, c uniqueidentifier, d decimal(30,10))").await;
    let wide = Value::Decimal("12345678901234567890.0123456789".into());
    ok(db.submit(Request::new("INSERT INTO odd VALUES (@P1,@P1,@p1,@P2)").params([Value::Null, wide])).await);
    assert_eq!(db.rows("SELECT * FROM odd").await, json!([[null, null, null, "12345678901234567890.0123456789"]]));
}

pub async fn a_procedure_that_commits_is_reported(db: &Db) {
    db.direct("CREATE PROCEDURE settle AS BEGIN COMMIT TRANSACTION END").await;
    let answer = db.write(&format!("{RESTOCK}; EXEC settle; INSERT INTO items VALUES (1, 'twin', 0)")).await;
    has(&answer, json!({"status": "partial"}));
    says(&answer, "committed the transaction");
    assert_eq!(db.stock().await, 3);
}

pub async fn a_procedure_that_rolls_back_stops_the_script(db: &Db) {
    db.direct("CREATE PROCEDURE give_up AS BEGIN ROLLBACK TRANSACTION END").await;
    let answer = db.write(&format!("DECLARE @n int; {RESTOCK}; EXEC give_up; {RESTOCK}")).await;
    has(&answer, json!({"status": "error", "note": "Nothing was changed."}));
    assert_eq!(db.stock().await, 0);
}

pub async fn a_merge_is_counted(db: &Db) {
    let merge = "MERGE items USING (VALUES (1), (11)) AS new (id) ON items.id = new.id
                 WHEN MATCHED THEN UPDATE SET stock = 2 WHEN NOT MATCHED THEN INSERT VALUES (new.id, 'new', 3);";
    has(&db.write(merge).await, json!({"status": "ok", "rowsAffected": 2}));
    assert_eq!(db.stock().await, 5);
}

pub async fn rows_are_inserted_into_a_table_with_a_trigger(db: &Db) {
    db.direct(LOGGED).await;
    let insert = Operation::Insert(rows_from_json(r#"{"id": 11, "stock": 4}"#).unwrap());
    assert_eq!(db.gate.submit_operation("items", &insert, Request::default()).await.rows_affected, Some(1));
}
