//! The model-labelled cases of `tests/cases`, and what only a catalog can tell, through the real gate.

use lazysql::gate::{OnWrite, Request};
use serde::Deserialize;
use serde_json::json;

use crate::harness::{Db, Engine, has, ok, says};

#[derive(Deserialize)]
pub struct Case {
    id: String,
    dialect: String,
    expect: String,
    pub sql: String,
    server: Option<String>,
    #[serde(default)]
    pub setup: Vec<String>,
}

pub fn labelled(dialect: &str) -> impl Iterator<Item = Case> {
    let cases = include_str!("../cases/gate.jsonl").lines().map(|line| serde_json::from_str::<Case>(line).unwrap());
    cases.filter(move |case| case.dialect == dialect)
}

/// A fixture without what only the engine's own client understands.
pub fn for_a_driver(fixture: &str) -> String {
    fixture.lines().filter(|line| !line.starts_with("DELIMITER")).map(|line| line.replace("//", ";") + "\n").collect()
}

async fn shop<E: Engine>(fixture: &str) -> Db<E> {
    let db = Db::new().await;
    db.direct(&for_a_driver(fixture)).await;
    db
}

/// What the gate makes of SQL. A write stays pending.
async fn effect<E: Engine>(db: &Db<E>, sql: &str) -> String {
    let answer = db.submit(Request::new(sql).on_write(OnWrite::Propose)).await;
    match (answer["status"].as_str(), answer["code"].as_str()) {
        (Some("ok"), _) => "read".into(),
        (Some("pending_review"), _) => "write".into(),
        (_, Some("forbidden")) => "forbidden".into(),
        _ => answer.to_string(),
    }
}

async fn expect<E: Engine>(db: &Db<E>, wanted: &str, statements: &[&str]) {
    for sql in statements {
        assert_eq!(effect(db, sql).await, wanted, "{sql}: {}", db.read(sql).await);
    }
}

async fn every_case_is_routed_as_labelled<E: Engine>(dialect: &str, fixture: &str, server: Option<&str>) {
    let (shared, folder) = (shop::<E>(fixture).await, tempfile::tempdir().unwrap());
    let port = url::Url::parse(&shared.url).ok().and_then(|url| url.port()).unwrap_or(0).to_string();
    let mut wrong = Vec::new();
    for case in labelled(dialect) {
        if case.expect == "read" && case.server.is_some() && case.server.as_deref() != server {
            continue;
        }
        let own = if case.setup.is_empty() { None } else { Some(shop::<E>(fixture).await) };
        let db = own.as_ref().unwrap_or(&shared);
        for sql in &case.setup {
            db.direct(sql).await;
        }
        let sql = case.sql.replace("{TMP}", folder.path().to_str().unwrap()).replace("{PORT}", &port);
        let found = effect(db, &sql).await;
        if found != case.expect {
            wrong.push(format!("{}: {sql} is {found}, not {}", case.id, case.expect));
        }
    }
    assert_eq!(wrong, [""; 0]);
    assert_eq!(shared.direct("SELECT count(*) FROM orders UNION ALL SELECT count(*) FROM audit_log").await, ["4", "1"]);
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

/// Reads each view that `list` names, and returns those that the gate held back.
async fn views_held_back<E: Engine>(db: &Db<E>, list: &str) -> Vec<String> {
    let views = db.direct(list).await;
    assert!(views.len() > 90, "{views:?}");
    let mut held = Vec::new();
    for view in views {
        if matches!(&*effect(db, &format!("SELECT * FROM {view} LIMIT 0")).await, "write" | "forbidden") {
            held.push(view);
        }
    }
    held
}

#[cfg(feature = "postgres")]
mod postgres {
    use super::*;
    use crate::postgres::Postgres;

    const FIXTURE: &str = include_str!("../cases/fixture.postgres.sql");

    #[tokio::test]
    async fn labelled_cases() {
        every_case_is_routed_as_labelled::<Postgres>("postgres", FIXTURE, None).await;
    }

    #[tokio::test]
    async fn a_forbidden_call_is_found_behind_any_name() {
        let db = shop::<Postgres>(FIXTURE).await;
        db.direct(
            r#"CREATE VIEW leak AS SELECT pg_read_file('PG_VERSION') AS line;
            CREATE SCHEMA aside; CREATE VIEW aside."Outer" AS SELECT * FROM leak; CREATE VIEW aside.orders AS TABLE leak;
            CREATE FUNCTION peek(int) RETURNS text STABLE LANGUAGE plpgsql AS $$ BEGIN RETURN (TABLE leak); END $$;
            CREATE FUNCTION performs() RETURNS void STABLE LANGUAGE plpgsql AS $$ BEGIN PERFORM peek(1); END $$;
            CREATE FUNCTION peek_row(orders) RETURNS text STABLE RETURN peek(1);
            CREATE FUNCTION by_default(a text DEFAULT peek(1)) RETURNS text STABLE RETURN a;
            CREATE FUNCTION join(int) RETURNS text STABLE RETURN peek(1);
            CREATE OPERATOR ### (FUNCTION = peek, RIGHTARG = int);
            CREATE FUNCTION step(text, int) RETURNS text STABLE RETURN peek($2);
            CREATE AGGREGATE gather(int) (SFUNC = step, STYPE = text);
            CREATE EXTENSION file_fdw; CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;
            CREATE TABLE parent (line text);
            CREATE FOREIGN TABLE child () INHERITS (parent) SERVER files OPTIONS (filename 'PG_VERSION')"#,
        )
        .await;
        let forbidden = [
            "SELECT * FROM orders o, leak",
            r#"SELECT (SELECT line FROM aside."Outer")"#,
            r#"SELECT table_to_xml('aside."Outer"', true, true, '')"#,
            "SELECT peek(1)",
            "SELECT (1).peek",
            "SELECT g.peek FROM generate_series(1, 2) g",
            "SELECT o.peek_row FROM orders o",
            "SELECT by_default()",
            "SELECT customer_total(1), join(1)",
            "SELECT performs()",
            "SELECT ### 1",
            "SELECT OPERATOR(public.###) 1",
            "SELECT gather(id) FROM orders",
            "TABLE parent",
            "INSERT INTO audit_log (action) SELECT line FROM leak",
            "CREATE TABLE kept AS TABLE leak",
            "SET search_path = aside; INSERT INTO public.audit_log (action) SELECT line FROM orders",
        ];
        expect(&db, "forbidden", &forbidden).await;
        says(&db.read(forbidden[1]).await, "behind Outer, pg_read_file");
        expect(&db, "read", &["TABLE orders", "SELECT leak.id AS leak, leak.peek FROM (SELECT 1 id, 2 peek) leak"])
            .await;
        expect(&db, "write", &["DROP VIEW leak CASCADE", "CREATE OR REPLACE VIEW leak AS SELECT ''::text AS line"])
            .await;
    }

    #[tokio::test]
    async fn the_catalog_clears_reading_functions_and_no_others() {
        let db = shop::<Postgres>(FIXTURE).await;
        db.direct(
            "CREATE EXTENSION pg_trgm; CREATE EXTENSION citext; CREATE EXTENSION hstore; CREATE EXTENSION pgcrypto;
            CREATE FUNCTION down(n int) RETURNS int STABLE LANGUAGE plpgsql AS $$ DECLARE m numeric(9, 0); BEGIN
                SELECT n - 1 INTO m; IF (m < 1) THEN RETURN 0; END IF; RETURN down(m::int); END $$;
            CREATE FUNCTION undeclared() RETURNS int RETURN 1;
            CREATE FUNCTION locks() RETURNS bool STABLE RETURN pg_try_advisory_lock(1);
            CREATE FUNCTION runs(q text) RETURNS void STABLE LANGUAGE plpgsql AS $$ BEGIN EXECUTE q; END $$;
            CREATE VIEW logins AS SELECT rolpassword FROM pg_authid",
        )
        .await;
        let reads = [
            "SELECT similarity('a', 'a'), 'a' % 'b', max('a'::citext), 'a=>1'::hstore -> 'a', gen_random_bytes(2)",
            "SELECT replace('a'::citext, 'a', 'b'), 'a'::citext = 'A', down(3), public.customer_total(1)",
        ];
        expect(&db, "read", &reads).await;
        let writes = ["SELECT undeclared()", "SELECT locks()", "SELECT runs('SELECT 1')", "TABLE logins"];
        expect(&db, "write", &writes).await;
        has(&db.read("SELECT lenght('a')").await, json!({"status": "error", "sqlstate": "42883"}));
    }

    #[tokio::test]
    async fn known_names_are_not_asked_about_again() {
        let db = shop::<Postgres>(FIXTURE).await;
        let (proxy, client) = crate::servers::proxied(&db).await;
        let start = std::time::Instant::now();
        for _ in 0..20 {
            client.rows("SELECT id FROM orders").await;
        }
        let lifetimes = start.elapsed().div_duration_f64(lazysql::vet::FACT_LIFETIME) as usize;
        assert!((1..=1 + lifetimes).contains(&proxy.requests_with("pg_policy")));
    }

    #[tokio::test]
    async fn a_write_through_the_gate_renews_the_facts() {
        let db = shop::<Postgres>(FIXTURE).await;
        expect(&db, "read", &["SELECT customer_total(1)"]).await;
        ok(db.write("ALTER FUNCTION customer_total(int) VOLATILE").await);
        expect(&db, "write", &["SELECT customer_total(1)"]).await;
    }

    #[tokio::test]
    async fn system_views_are_reads_unless_they_hold_passwords() {
        let list = "SELECT schemaname || '.' || viewname FROM pg_views ORDER BY viewname COLLATE \"C\"";
        let expected = [
            "information_schema._pg_user_mappings",
            "pg_catalog.pg_shadow",
            "pg_catalog.pg_user_mappings",
            "information_schema.user_mapping_options",
        ];
        assert_eq!(views_held_back(&Db::<Postgres>::new().await, list).await, expected);
    }
}

#[cfg(feature = "mysql")]
mod mysql {
    use super::*;
    use crate::harness::Client;
    use crate::mysql::MySql;

    const FIXTURE: &str = include_str!("../cases/fixture.mysql.sql");

    #[tokio::test]
    async fn labelled_cases() {
        let version = Db::<MySql>::new().await.direct("SELECT version()").await;
        let server = if version[0].contains("MariaDB") { "mariadb" } else { "mysql" };
        every_case_is_routed_as_labelled::<MySql>("mysql", FIXTURE, Some(server)).await;
    }

    #[tokio::test]
    async fn views_and_functions_are_judged_by_their_bodies() {
        let db = shop::<MySql>(FIXTURE).await;
        db.direct(
            r"CREATE VIEW leak AS SELECT 'it''s \\' AS a, load_file('absent') AS line; CREATE VIEW outer_leak AS SELECT * FROM leak;
            CREATE VIEW quotes AS SELECT 'it''s' AS a, '\\' AS b, 'é' AS c;
            CREATE FUNCTION Peek() RETURNS text READS SQL DATA RETURN load_file('absent');
            CREATE FUNCTION between_quotes() RETURNS text NO SQL RETURN concat('it''s', load_file(0x61), 'it''s');
            CREATE VIEW quoted_leak AS SELECT concat('it''s', load_file(0x61), 'it''s') AS line;
            CREATE FUNCTION locks() RETURNS int NO SQL RETURN get_lock('a', 0);
            CREATE FUNCTION tidy(a text) RETURNS text NO SQL BEGIN DECLARE b varchar(9); SET b = trim(a);
                IF (b = '') THEN RETURN NULL; END IF; RETURN CASE WHEN b > 'a' THEN replace(b, 'a', '') END; END",
        )
        .await;
        let qualified = format!("SELECT * FROM `{}`.outer_leak", db.name);
        expect(&db, "forbidden", &[&qualified, "SELECT 1 FROM (orders, leak)", "SELECT PEEK()", "SELECT `péek`()"])
            .await;
        expect(&db, "forbidden", &["SELECT between_quotes()", "SELECT * FROM quoted_leak"]).await;
        expect(&db, "forbidden", &["SELECT customer_total(1), peek /*+ a */ ()"]).await;
        expect(&db, "write", &["SELECT locks()", "SELECT looks_harmless()", "DROP VIEW leak"]).await;
        let reads = ["SELECT * FROM quotes", "SELECT tidy(' a')", "SHOW CREATE VIEW leak", "DESCRIBE leak"];
        expect(&db, "read", &reads).await;
        has(&db.read("SELECT lenght('a')").await, json!({"status": "error", "sqlstate": "42000"}));
        has(&db.read("SELECT * FROM `😀`, `é'`").await, json!({"status": "error"}));
    }

    #[tokio::test]
    async fn a_write_to_a_table_without_rollback_is_flagged() {
        let db = shop::<MySql>(FIXTURE).await;
        for (sql, is_atomic) in [
            ("DELETE FROM legacy_notes WHERE id = 1", false),
            ("INSERT legacy_notes (id) VALUES (9)", false),
            ("UPDATE legacy_notes SET body = ''", false),
            ("INSERT INTO audit_log (action) SELECT body FROM legacy_notes", true),
        ] {
            let pending = db.submit(Request::new(sql).on_write(OnWrite::Propose)).await;
            let review = db.gate.open_review(pending["reviewId"].as_str().unwrap(), None).await.unwrap();
            let warnings = review.statements().remove(0).warnings;
            assert_eq!(warnings.iter().all(|warning| warning.rule != "not_atomic"), is_atomic, "{sql}");
        }
    }

    #[tokio::test]
    async fn passwords_are_reviewed_without_their_schema_too() {
        let mut url = crate::harness::admin_url("LAZY_SQL_TEST_MYSQL_URL");
        url.set_path("mysql");
        let client = Client::new(url.as_str());
        has(&client.read("SELECT * FROM user").await, json!({"code": "needs_review"}));
        ok(client.read("SELECT user, host FROM user").await);
    }

    #[tokio::test]
    async fn system_views_are_reads() {
        let list = "SELECT concat(table_schema, '.`', table_name, '`') FROM information_schema.tables
            WHERE table_schema IN ('sys', 'information_schema')";
        assert_eq!(views_held_back(&Db::<MySql>::new().await, list).await, [""; 0]);
    }
}

#[cfg(feature = "sqlite")]
mod sqlite {
    use super::*;
    use crate::sqlite::Sqlite;

    const FIXTURE: &str = include_str!("../cases/fixture.sqlite.sql");

    #[tokio::test]
    async fn labelled_cases() {
        every_case_is_routed_as_labelled::<Sqlite>("sqlite", FIXTURE, None).await;
    }

    #[tokio::test]
    async fn views_are_judged_by_their_definitions() {
        let db = shop::<Sqlite>(FIXTURE).await;
        db.direct("CREATE VIEW Leak (a) AS SELECT load_extension('absent'); CREATE VIEW v AS SELECT * FROM [LEAK]")
            .await;
        expect(&db, "forbidden", &["SELECT * FROM main.V", "SELECT * FROM 'leak'", "SELECT 1 WHERE 1 IN leak"]).await;
        expect(&db, "read", &["SELECT * FROM customer_total", "SELECT * FROM notes WHERE notes MATCH 'gift'"]).await;
        says(&db.read("SELECT lenght('a')").await, "no such function");
    }
}
