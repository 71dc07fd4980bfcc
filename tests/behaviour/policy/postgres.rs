//! The places where PostgreSQL can hide a write from a rule.

use serde_json::json;

use super::{PROTECT_LEDGER, Ruled};
use crate::harness::{Db, has, ok, says};
use crate::postgres::Postgres;

const VISIT: &str = "CREATE TABLE ledger (id int);
    CREATE FUNCTION visit() RETURNS int LANGUAGE sql AS 'INSERT INTO public.ledger VALUES (1) RETURNING 1';
    CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM visit(); RETURN NEW; END';";

fn allowing(tables: &str) -> String {
    format!("policy.allow = [{{ statements = ['insert', 'update', 'delete'], tables = ['{tables}'] }}]")
}

#[tokio::test]
async fn no_write_hides_in_a_cte_a_function_or_a_partition() {
    let db = Db::<Postgres>::new().await;
    db.direct(
        "CREATE TABLE books (id int) PARTITION BY RANGE (id);
         CREATE TABLE ledger PARTITION OF books FOR VALUES FROM (0) TO (10);
         CREATE SCHEMA scratch; CREATE TABLE scratch.notes (id serial PRIMARY KEY, at timestamptz);
         CREATE FUNCTION purge() RETURNS int LANGUAGE sql AS 'DELETE FROM ledger RETURNING 1';
         CREATE FUNCTION run(text) RETURNS void LANGUAGE plpgsql AS 'BEGIN EXECUTE $1; END';
         CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM purge(); RETURN NEW; END';
         CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.at := now(); RETURN NEW; END';
         CREATE TRIGGER noted AFTER INSERT ON items FOR EACH ROW EXECUTE FUNCTION note();
         CREATE TRIGGER touched BEFORE INSERT ON scratch.notes FOR EACH ROW EXECUTE FUNCTION touch()",
    )
    .await;
    let allow = "policy.allow = [{ statements = ['insert'], tables = ['scratch.*'] }]";
    let ruled = Ruled::new(&db, &format!("{PROTECT_LEDGER}\n{allow}"));
    for (sql, why) in [
        ("WITH gone AS (DELETE FROM ledger RETURNING id) INSERT INTO scratch.notes SELECT id FROM gone", "on ledger"),
        ("EXPLAIN ANALYZE DELETE FROM ONLY public.U&\"l\\0065dger\"", "on ledger"),
        ("MERGE INTO ledger l USING items i ON i.id = l.id WHEN MATCHED THEN DELETE", "DELETE on ledger"),
        ("TRUNCATE books", "TRUNCATE on public.ledger (through books)"),
        ("INSERT INTO scratch.notes VALUES (purge())", "through purge"),
        ("INSERT INTO items VALUES (11, 'a', 0)", "through the trigger noted"),
        ("SELECT run('SELECT 1')", "can't be analysed"),
        ("DO 'BEGIN NULL; END'", "can't be analysed"),
        ("DROP SCHEMA public CASCADE", "can't be told"),
        ("SET search_path = scratch; DELETE FROM notes", "can't be told"),
    ] {
        ruled.denies(sql, why).await;
    }
    ok(ruled.propose("INSERT INTO scratch.notes DEFAULT VALUES").await);
    ruled.reviews("INSERT INTO scratch.notes VALUES (1) ON CONFLICT (id) DO UPDATE SET at = now()").await;
    let capped = Ruled::new(&db, "policy.max_affected_rows = 5");
    capped.denies("WITH gone AS (DELETE FROM items RETURNING id) SELECT 1", "can't be counted").await;
}

#[tokio::test]
async fn no_write_hides_in_a_check_an_index_or_a_domain() {
    let db = Db::<Postgres>::new().await;
    db.direct(
        "CREATE TABLE ledger (id int); CREATE SCHEMA scratch;
         CREATE FUNCTION visit() RETURNS int LANGUAGE sql AS 'INSERT INTO public.ledger VALUES (1) RETURNING 1';
         CREATE FUNCTION pure(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN visit(); END';
         CREATE DOMAIN seen AS int CHECK (visit() > 0); CREATE DOMAIN scratch.nested AS seen;
         CREATE TYPE pair AS (a seen, b int); CREATE DOMAIN code AS varchar(3) CHECK (VALUE ~ '^[a-z]+$');
         CREATE TABLE scratch.checked (v int CHECK (visit() > 0));
         CREATE TABLE scratch.derived (v int, w int GENERATED ALWAYS AS (pure(v)) STORED);
         CREATE TABLE scratch.indexed (v int); CREATE INDEX ON scratch.indexed (pure(v));
         CREATE TABLE scratch.partial (v int); CREATE INDEX ON scratch.partial (v) WHERE pure(v) > 0;
         CREATE TABLE scratch.typed (v int, w scratch.nested[]); CREATE TABLE scratch.paired (v int, w pair);
         CREATE TABLE scratch.plain (v int CHECK (v IN (1, 2)), c code, s varchar(9) CHECK (length(s) > 0 AND s IN ('a', 'b')),
           n numeric GENERATED ALWAYS AS (v::numeric(5, 2)) STORED, r int4range, EXCLUDE USING gist (r WITH &&));
         CREATE INDEX ON scratch.plain (lower(s)) WHERE v > 0",
    )
    .await;
    let ruled = Ruled::new(&db, "policy.allow = [{ statements = ['insert'], tables = ['scratch.*'] }]");
    for table in ["checked", "derived", "indexed", "partial", "typed", "paired"] {
        says(&ruled.reviews(&format!("INSERT INTO scratch.{table} (v) VALUES (1)")).await, "INSERT on ledger");
    }
    ok(ruled.propose("INSERT INTO scratch.plain (v) VALUES (1)").await);
}

#[tokio::test]
async fn no_write_hides_in_one_partition() {
    let db = Db::<Postgres>::new().await;
    db.direct(VISIT).await;
    for (at, (oddity, sql)) in [
        ("ALTER TABLE PART ADD CHECK (visit() > 0)", "INSERT INTO WHOLE VALUES (1)"),
        ("CREATE TRIGGER t AFTER INSERT ON PART FOR EACH ROW EXECUTE FUNCTION note()", "INSERT INTO WHOLE VALUES (1)"),
        ("CREATE TRIGGER t AFTER DELETE ON WHOLE FOR EACH ROW EXECUTE FUNCTION note()", "UPDATE WHOLE SET id = 1"),
        ("ALTER TABLE ledger ADD FOREIGN KEY (id) REFERENCES PART ON DELETE CASCADE", "DELETE FROM WHOLE"),
    ]
    .into_iter()
    .enumerate()
    {
        let named = |sql: &str| sql.replace("WHOLE", &format!("t{at}")).replace("PART", &format!("p{at}"));
        db.direct(&format!(
            "CREATE TABLE t{at} (id int PRIMARY KEY, n int) PARTITION BY RANGE (id);
             CREATE TABLE m{at} PARTITION OF t{at} DEFAULT PARTITION BY RANGE (id);
             CREATE TABLE p{at} PARTITION OF m{at} DEFAULT"
        ))
        .await;
        let ruled = Ruled::new(&db, &allowing("t*"));
        ok(ruled.propose(&named(sql).replace("(1)", "(2)")).await);
        db.direct(&format!("TRUNCATE ledger; {}", named(oddity))).await;
        says(&ruled.reviews(&named(sql)).await, "on ledger");
    }
    // No preview follows a key to one partition, so none promises an undo.
    has(&db.impact("DELETE FROM t3").await, json!({"rows": null, "undoable": false}));
    db.direct("ALTER TABLE ledger DROP CONSTRAINT ledger_id_fkey").await;
    db.round_trip("DELETE FROM t0", &[], Some(1), &["t0"]).await;

    let ruled =
        Ruled::new(&db, &format!("{}\npolicy.deny = [{{ statements = ['delete'], tables = ['p*'] }}]", allowing("t*")));
    ruled.denies("DELETE FROM t2", "DELETE on public.p2 (through t2)").await;
    ok(ruled.propose("INSERT INTO t2 VALUES (3)").await);
}

#[tokio::test]
async fn no_write_hides_in_a_type_a_cast_a_row_policy_or_a_search_path() {
    let db = Db::<Postgres>::new().await;
    db.direct(&format!(
        "{VISIT} CREATE TABLE t (v int); CREATE DOMAIN seen AS int CHECK (visit() > 0); CREATE TYPE pair AS (a seen);
         CREATE DOMAIN code AS int CHECK (VALUE > 0); CREATE DOMAIN counted AS int DEFAULT visit();
         CREATE FUNCTION takes(seen) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT 1';
         CREATE FUNCTION declares() RETURNS int STABLE LANGUAGE plpgsql AS 'DECLARE s seen := 1; BEGIN RETURN s; END';
         CREATE TYPE mood AS ENUM ('a'); CREATE FUNCTION ranked(mood) RETURNS int LANGUAGE sql AS 'SELECT visit()';
         CREATE CAST (mood AS int) WITH FUNCTION ranked AS ASSIGNMENT; CREATE TABLE t_counted (v int, w counted);
         CREATE VIEW t_view AS SELECT * FROM t; ALTER VIEW t_view ALTER v SET DEFAULT visit();
         CREATE TABLE t_guarded (v int); ALTER TABLE t_guarded ENABLE ROW LEVEL SECURITY;
         CREATE POLICY p ON t_guarded FOR INSERT WITH CHECK (visit() > 0); GRANT ALL ON t_guarded TO pg_monitor;
         CREATE SCHEMA other; CREATE TABLE other.t (v int); CREATE TABLE t_routed (v int);
         CREATE FUNCTION route() RETURNS trigger SET search_path = other LANGUAGE plpgsql
           AS 'BEGIN INSERT INTO t VALUES (1); RETURN NEW; END';
         CREATE TRIGGER route AFTER INSERT ON t_routed FOR EACH ROW EXECUTE FUNCTION route()"
    ))
    .await;
    let ruled = Ruled::new(&db, &allowing("t*"));
    for value in
        ["1::seen", "CAST(1 AS public.seen)", "seen '1'", "('(1)'::pair).a", "takes(1)", "declares()", "'a'::mood"]
    {
        says(&ruled.reviews(&format!("INSERT INTO t VALUES ({value})")).await, "INSERT on ledger");
    }
    for table in ["t_counted", "t_view"] {
        says(&ruled.reviews(&format!("INSERT INTO {table} DEFAULT VALUES")).await, "INSERT on ledger");
    }
    says(&ruled.reviews("INSERT INTO t_routed VALUES (1)").await, "INSERT on other.t");
    let limited = Ruled::new(&db, &format!("role = 'pg_monitor'\n{}", allowing("t*")));
    says(&limited.reviews("INSERT INTO t_guarded VALUES (1)").await, "INSERT on ledger");
    ok(ruled.propose("INSERT INTO t VALUES (1::code)").await);

    db.direct(
        "CREATE FUNCTION days(date) RETURNS int LANGUAGE sql AS 'SELECT visit()';
         CREATE CAST (date AS int) WITH FUNCTION days AS ASSIGNMENT",
    )
    .await;
    says(&ruled.reviews("INSERT INTO t VALUES (current_date)").await, "through a cast");
    assert_eq!(db.direct("SELECT count(*) FROM ledger").await, ["0"]);
}

#[tokio::test]
async fn a_key_that_a_trigger_changes_is_followed_and_one_that_is_only_read_is_not() {
    let db = Db::<Postgres>::new().await;
    super::add_ledger(&db).await;
    let ruled = Ruled::new(&db, PROTECT_LEDGER);
    let body = |code| {
        format!("CREATE OR REPLACE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN {code}; RETURN NEW; END';")
    };
    db.direct(
        &(body("NEW.stock = NEW.id") + "CREATE TRIGGER f BEFORE UPDATE ON items FOR EACH ROW EXECUTE FUNCTION f()"),
    )
    .await;
    ruled.reviews("UPDATE items SET name = 'item ' || id").await;
    db.direct(&body("NEW.id = NEW.stock")).await;
    ruled.denies("UPDATE items SET stock = 99 WHERE id = 1", "UPDATE on ledger").await;
}
