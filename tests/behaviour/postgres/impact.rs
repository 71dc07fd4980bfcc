//! Previews and undo, where PostgreSQL differs.

use serde_json::json;

use super::Postgres;
use crate::harness::{Client, Db, has, ok, says};
use crate::impact::Writes;

impl Writes for Postgres {
    const SHOP: &str = include_str!("../../cases/fixture.postgres.sql");
    const RANDOM: &str = "random()";
    const JOINED_UPDATE: &str =
        "WITH p AS (SELECT * FROM picks) UPDATE ONLY items t SET stock=p.n FROM p WHERE p.i = t.id";
    const JOINED_DELETE: &str =
        "DELETE FROM public.items USING picks a JOIN picks b USING (i) WHERE a.i = id RETURNING id";
    const UPSERT: &str = "ON CONFLICT (id) DO UPDATE SET id = excluded.id, stock = items.stock + excluded.stock";
    const VERSION_TRIGGER: &str = "
        CREATE FUNCTION bump() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.version = OLD.version + 1; RETURN NEW; END $$;
        CREATE TRIGGER bump BEFORE UPDATE ON items FOR EACH ROW EXECUTE FUNCTION bump()";
    const PATIENCE: &str = "SET lock_timeout = '1min'";
    const EVERY_TYPE: &str = include_str!("every_type.sql");
    const EVERY_ROW: &str = "SELECT md5(record_send(every)) FROM every ORDER BY id";
    const HOLDERS: Option<&str> = Some(<Self as crate::harness::ServerEngine>::COUNT_SLEEPERS);
}

crate::impact::impact_suite!(Postgres);

#[tokio::test]
async fn keys_that_the_server_makes_are_kept_and_returned_rows_stay_as_asked() {
    let db = Db::<Postgres>::new().await;
    db.direct("CREATE TABLE tokens (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), n integer[], at timestamptz)").await;
    db.round_trip("INSERT INTO tokens (n, at) VALUES (ARRAY[1, 2], now()), ('{}', DEFAULT)", &[], Some(2), &["tokens"])
        .await;
    let write = db.write("INSERT INTO tokens (n) VALUES ('{3}') RETURNING n").await;
    has(&write, json!({"columns": ["n"], "rows": [["{3}"]], "undoable": true}));
    has(&db.write("INSERT INTO tokens DEFAULT VALUES").await, json!({"columns": null, "rowsAffected": 1}));
    db.round_trip(
        "UPDATE tokens SET (n, at) = (ARRAY[4, 5], now()) WHERE n IS DISTINCT FROM '{9}'",
        &[],
        Some(2),
        &["tokens"],
    )
    .await;
    db.round_trip(
        "INSERT INTO items VALUES (1, 'a', 1), (11, 'b', 1) ON CONFLICT DO NOTHING",
        &[],
        Some(2),
        &["items"],
    )
    .await;
}

#[tokio::test]
async fn merge_is_counted_clause_by_clause() {
    let db = Db::<Postgres>::new().await;
    let sql = "MERGE INTO items t USING (SELECT id + 6 AS id FROM items) s ON s.id = t.id
        WHEN MATCHED AND t.id = 7 THEN DELETE WHEN MATCHED THEN UPDATE SET stock = s.id
        WHEN NOT MATCHED AND s.id < 13 THEN INSERT (id, stock) VALUES (s.id, 1)";
    let (review, impact) = db.shown(sql, &[]).await;
    has(&impact, json!({"rows": 6, "guarded": true, "undoable": false}));
    has(
        &impact["statements"][0],
        json!({"notes": ["1 row(s) are deleted.", "3 row(s) are updated.", "2 row(s) are inserted."]}),
    );
    has(&db.approve(&review).await, json!({"rowsAffected": 6}));
}

#[tokio::test]
async fn a_writing_function_or_cte_is_never_run_for_a_preview() {
    let db = Db::<Postgres>::new().await;
    ok(db.write(Postgres::SHOP).await);
    for sql in [
        "DELETE FROM orders WHERE id = log_visit()",
        "SELECT looks_harmless()",
        "DELETE FROM orders WHERE id = looks_harmless()",
        "DELETE FROM orders WHERE id IN (SELECT n FROM visit_counter)",
        "WITH gone AS (DELETE FROM orders RETURNING id) INSERT INTO audit_log (action) VALUES ('x')",
    ] {
        has(&db.impact(sql).await, json!({"rows": null, "undoable": false}));
    }
    has(
        &db.impact("INSERT INTO orders (id, customer_id, total) VALUES (nextval('invoice_seq'), 1, log_visit())").await,
        json!({"rows": 1}),
    );
    assert_eq!(db.direct("SELECT nextval('invoice_seq') + nextval('audit_log_id_seq')").await, ["1002"]);
}

#[tokio::test]
async fn rows_that_a_policy_hides_are_unknown_and_a_narrow_login_still_writes() {
    let db = Db::<Postgres>::new().await;
    db.direct(
        "CREATE TABLE secrets (id integer PRIMARY KEY, item integer REFERENCES items ON DELETE CASCADE);
         INSERT INTO secrets VALUES (1, 1); ALTER TABLE secrets ENABLE ROW LEVEL SECURITY;
         CREATE TABLE queue (id integer PRIMARY KEY); INSERT INTO queue VALUES (1);
         GRANT ALL ON items, secrets TO pg_monitor; GRANT SELECT, INSERT, DELETE ON queue TO pg_monitor",
    )
    .await;
    has(&db.impact("DELETE FROM items WHERE id = 1").await, json!({"rows": 2}));
    let limited = Client::new(&format!("{}?options=-c%20role%3Dpg_monitor", db.url));
    says(&limited.impact("DELETE FROM items WHERE id = 1").await["statements"][0]["unknown"], "row-level security");
    has(&limited.impact("INSERT INTO items VALUES (11, 'a', 0)").await, json!({"undoable": false}));
    has(&limited.write("DELETE FROM queue").await, json!({"rowsAffected": 1, "undoable": false}));
}

#[tokio::test]
async fn a_table_off_the_search_path_is_shown_with_its_schema() {
    let db = Db::<Postgres>::new().await;
    db.direct("CREATE SCHEMA old; CREATE TABLE old.items (id integer PRIMARY KEY REFERENCES items ON DELETE CASCADE)")
        .await;
    db.direct("INSERT INTO old.items VALUES (1)").await;
    let (review, _) = db.shown("DELETE FROM items WHERE id = 1", &[]).await;
    let impact = review.impact().await;
    assert_eq!(impact.tables.iter().map(|table| impact.title(table)).collect::<Vec<_>>(), ["old.items", "items"]);
}
