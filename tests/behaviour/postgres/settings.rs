//! A connection's role and settings, directly and through PgBouncer, and the login that a test suggests.

use lazysql::driver::Access;
use serde_json::json;

use super::own_server::Server;
use super::{Db, Postgres};
use crate::harness::{Client, Engine, has, ok, says};
use crate::proxy::Proxy;

/// A role that the server always has, so that no test leaves one behind.
const OPTIONS: &str = "role=pg_monitor&search_path=%22My%20shop%22,public&set.app.tenant=o'a%5C;--";

const TENANTS: &str = r#"CREATE SCHEMA "My shop" AUTHORIZATION pg_monitor;
    CREATE TABLE "My shop".items (id int, tenant text); INSERT INTO "My shop".items VALUES (1, 'o''a\;--'), (2, 'b');
    ALTER TABLE "My shop".items OWNER TO pg_monitor, ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
    CREATE POLICY own ON "My shop".items USING (tenant = current_setting('app.tenant'))"#;

/// All that another client could notice of its session.
const STATE: &str = "SELECT (pg_backend_pid(), current_user, \
    concat(current_setting('app.tenant', true), current_setting('lazysql.found', true)), \
    string_agg(setting, ' ' ORDER BY name)) FROM pg_settings WHERE name !~ '^(application_name|plpgsql)'";

async fn holds_for_reads_and_writes(db: &Db, url: &str) {
    db.direct(TENANTS).await;
    let client = Client::new(&format!("{url}?{OPTIONS}"));
    assert_eq!(client.rows("SELECT current_user, id FROM items").await, json!([["pg_monitor", 1]]));
    has(&client.write("UPDATE items SET id = id + 10").await, json!({"rowsAffected": 1}));
    says(&client.write("INSERT INTO items VALUES (3, 'b')").await, "row-level security");
    ok(client.write("BEGIN; SET TRANSACTION ISOLATION LEVEL SERIALIZABLE; UPDATE items SET id = 1; COMMIT").await);
    let migration = "SET lock_timeout = '7s'; SET LOCAL work_mem = '9MB'; CREATE INDEX CONCURRENTLY own ON items (id);
        SET search_path = public; RESET search_path; VACUUM items;
        CREATE TABLE seen AS SELECT current_setting('lock_timeout') || ' ' || current_setting('work_mem') AS was";
    ok(client.write(migration).await);
    assert_eq!(db.direct(r#"SELECT was FROM "My shop".seen"#).await, ["7s 4MB"]);
    assert_eq!(db.direct("SELECT schemaname FROM pg_indexes WHERE indexname = 'own'").await, ["My shop"]);

    let failed = client.write("CREATE INDEX CONCURRENTLY broken ON items ((1 / (id - 1)))").await;
    has(&failed, json!({"status": "partial", "sqlstate": "22012"}));
    let absent = Client::new(&format!("{url}?role=absent")).read("SELECT 1").await;
    has(&absent, json!({"code": "connection_failed"}));
    says(&absent, "refused the setting `role`");
}

#[tokio::test]
async fn they_hold_on_a_direct_connection() {
    let db = Db::new().await;
    holds_for_reads_and_writes(&db, &db.url).await;
}

#[tokio::test]
async fn they_hold_behind_a_pooler_and_reach_no_other_client() {
    let db = Db::new().await;
    let pooler = Server::pgbouncer(&db.url.parse().unwrap());
    let url = format!("postgres://app@127.0.0.1:{}/pooled", pooler.port);
    // As a pooler's `connect_query` would.
    Postgres::direct(&url, "SET lock_timeout = '3s'").await;
    let before = Postgres::direct(&url, STATE).await;
    holds_for_reads_and_writes(&db, &url).await;
    assert_eq!(Postgres::direct(&url, STATE).await, before);

    db.direct("CREATE PROCEDURE unseen() LANGUAGE plpgsql AS 'BEGIN SET work_mem = 9999; SET ROLE pg_monitor; END'")
        .await;
    let plain = Client::new(&url);
    for script in [
        "SET search_path = pg_catalog; SET lock_timeout = 1000; DELETE FROM public.items WHERE id = 1",
        "SELECT set_config('app.tenant', 'b', false); DELETE FROM items WHERE id = 2",
        "CALL unseen()",
        "DELETE FROM items WHERE id = 3",
    ] {
        ok(plain.write(script).await);
        assert_eq!(Postgres::direct(&url, STATE).await, before, "{script}");
    }
    says(&plain.write("SET work_mem = '9MB'; UPDATE items SET stock = 1 / 0").await, "division by zero");
    assert_eq!(Postgres::direct(&url, STATE).await, before);
}

#[tokio::test]
async fn a_warm_read_is_one_round_trip_even_behind_a_pooler() {
    let db = Db::new().await;
    let pooler = Server::pgbouncer(&db.url.parse().unwrap());
    for url in [db.url.clone(), format!("postgres://app@127.0.0.1:{}/pooled", pooler.port)] {
        let proxy = Proxy::to(&url, 5432).await;
        let client = Client::new(&format!("{}&{OPTIONS}", proxy.url));
        client.rows("SELECT 1").await;
        let before = proxy.requests();
        client.rows("SELECT 1").await;
        assert_eq!(proxy.requests(), before + 1);
    }
}

#[tokio::test]
async fn a_server_of_another_kind_than_was_asked_for_is_refused() {
    let db = Db::new().await;
    let ask = async |kind| Client::new(&format!("{}?target_session_attrs={kind}", db.url)).read("SELECT 1").await;
    ok(ask("read-write").await);
    says(&ask("standby").await, "target_session_attrs");
}

#[tokio::test]
async fn the_suggested_login_reads_and_cannot_write() {
    let server = Server::postgres("host all all 127.0.0.1/32 trust", None);
    let url = |user| format!("postgres://{user}@127.0.0.1:{}/postgres", server.port);
    let tables =
        r#"CREATE SCHEMA "a""b"; CREATE TABLE "a""b".t AS SELECT 1 AS n; GRANT CREATE ON SCHEMA public TO PUBLIC"#;
    Postgres::direct(&url("postgres"), tables).await;
    let login = async |user| {
        let registry = lazysql::drivers::registry();
        let target = registry.parse(&url(user)).unwrap();
        registry.driver(&target).unwrap().connect(&target, Access::Read).await.unwrap().login().await.unwrap()
    };
    let admin = login("postgres").await;
    assert!(admin.file_privilege.is_some());
    let sql = admin.least_privilege_sql.unwrap().replace("<a new password, in single quotes>", "'x'");
    Postgres::direct(&url("postgres"), &format!("{sql}; CREATE TABLE later AS SELECT 2 AS n")).await;

    assert_eq!(login("lazysql_reader").await.file_privilege, None);
    let reader = Client::new(&url("lazysql_reader"));
    assert_eq!(reader.rows(r#"SELECT * FROM "a""b".t, later"#).await, json!([[1, 2]]));
    for write in ["DELETE FROM later", "INSERT INTO later VALUES (3)", "CREATE TABLE mine ()", "DROP TABLE later"] {
        has(&reader.write(write).await, json!({"sqlstate": "42501"}));
    }
}
