//! What is particular to reads in T-SQL.

use lazysql::gate::Request;
use serde_json::json;

use super::Db;
use crate::harness::{self, Engine, ServerEngine, has, ok, says};
use crate::servers::proxied;

pub async fn money_past_a_float_is_marked_as_rounded(db: &Db) {
    let most = "CAST('922337203685477.5807' AS money)";
    let answer = db.read(&format!("SELECT {most} AS m, CAST({most} AS decimal(19,4))")).await;
    has(&answer, json!({"rows": [["~922337203685477.6", "922337203685477.5807"]]}));
    says(&answer["notices"], "decimal(19,4)");
}

pub async fn variables_live_across_a_read_s_statements<E: Engine>(db: &harness::Db<E>) {
    let sql = "DECLARE @least int = 8\nSELECT id FROM items ORDER BY id\nSELECT id FROM items WHERE id > @least";
    let answer = ok(db.query(Request::new(sql).max_rows(3)).await);
    has(&answer["results"][0], json!({"rows": [[1], [2], [3]], "truncated": true}));
    has(&answer["results"][1], json!({"rows": [[9], [10]]}));
}

pub async fn a_document_comes_back_as_one_cell(db: &Db) {
    let rows = db.rows("SELECT TOP 60 a.id, b.name AS a_long_name FROM items a, items b FOR JSON PATH").await;
    assert_eq!(rows.as_array().unwrap().len(), 1);
    assert!(rows[0][0].as_str().unwrap().starts_with(r#"[{"id":"#), "{rows}");
}

pub async fn a_describing_procedure_runs_by_its_name_alone(db: &Db) {
    says(&ok(db.read("sp_columns items").await), "stock");
}

pub async fn what_a_procedure_writes_in_a_read_is_rolled_back<E: Engine>(db: &harness::Db<E>) {
    db.direct("CREATE PROCEDURE restock AS BEGIN UPDATE items SET stock = 1; SELECT sum(stock) FROM items; END").await;
    has(&crate::credulous::client(&db.url).read("EXEC restock").await, json!({"rows": [[10]]}));
    assert_eq!(db.stock().await, 0);
}

pub async fn a_read_takes_one_round_trip<E: ServerEngine>(db: &harness::Db<E>) {
    let (proxy, client) = proxied(db).await;
    client.rows("SELECT 1").await;
    let before = proxy.requests();
    client.rows("SELECT 2").await;
    ok(client.query(Request::new("SELECT @P1").params([3.into()])).await);
    assert_eq!(proxy.requests() - before, 2);
}

pub async fn a_view_is_judged_by_what_it_does(db: &Db) {
    db.direct(
        "CREATE FUNCTION dbo.twice (@n int) RETURNS int AS BEGIN RETURN 2 * @n END\nGO
CREATE VIEW doubled AS SELECT dbo.twice(id) AS n FROM items\nGO
CREATE VIEW locked AS SELECT id FROM items WITH (UPDLOCK)",
    )
    .await;
    assert_eq!(db.rows("SELECT max(n) FROM Doubled").await, json!([[20]]));
    assert_eq!(db.rows("SELECT dbo.twice(4)").await, json!([[8]]));
    has(&db.read("SELECT dbo.absent(4)").await, json!({"code": "needs_review"}));
    let other = Db::new().await;
    assert_eq!(other.rows(&format!("SELECT max(n) FROM {}.dbo.doubled", db.name)).await, json!([[20]]));
    has(&other.read(&format!("SELECT * FROM {}..locked", db.name)).await, json!({"code": "needs_review"}));
    has(&db.read("SELECT * FROM dbo.locked").await, json!({"code": "needs_review"}));
}

pub async fn a_linked_server_is_refused_behind_a_synonym(db: &Db) {
    db.direct("CREATE SYNONYM far FOR elsewhere.shop.dbo.items\nGO\nCREATE SYNONYM near FOR dbo.items").await;
    assert_eq!(db.rows("SELECT count(*) FROM near").await, json!([[10]]));
    has(&db.read("SELECT * FROM far").await, json!({"code": "forbidden"}));
}

pub async fn a_plan_is_read_and_no_write_is_sent(db: &Db) {
    let explain = async |sql: &str| db.gate.explain(Request::new(sql).params([3.into()])).await;
    let seek = explain("SELECT name FROM items WHERE id = @P1").await;
    assert!(seek.text.contains("Clustered Index Seek"), "{}", seek.text);
    let delete = explain("DELETE FROM items WHERE stock < @P1").await;
    assert!(delete.plan.unwrap().all_steps().any(|step| step.full_scan), "{}", delete.text);
    assert_eq!(db.rows("SELECT count(*) FROM items").await, json!([[10]]));
}

pub async fn a_server_that_shows_no_plans_runs_nothing<E: ServerEngine>(db: &harness::Db<E>) {
    let (proxy, client) = proxied(db).await;
    let answer = client.gate.explain(Request::new("DELETE FROM items WHERE id = 77")).await;
    assert!(answer.text.contains("shows no plans"), "{}", answer.text);
    assert_eq!(proxy.requests_with(&E::on_the_wire("77")), 0);
}
