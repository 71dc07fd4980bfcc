//! What triggers, rights and row ids do to a preview and to the promise of an undo.

use serde_json::json;

use crate::harness::{Db, has, ok, says};

#[cfg(feature = "postgres")]
mod postgres {
    use super::*;
    use crate::harness::Client;
    use crate::postgres::Postgres;

    async fn trigger(db: &Db<Postgres>, name: &str, when: &str, body: &str) {
        db.direct(&format!(
            "CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {body}; RETURN NEW; END $$;
             CREATE TRIGGER {name} {when} FOR EACH ROW EXECUTE FUNCTION {name}()"
        ))
        .await;
    }

    #[tokio::test]
    async fn an_undo_that_a_trigger_skips_or_rewrites_is_refused() {
        let db = Db::<Postgres>::new().await;
        db.direct("CREATE TABLE logins (id integer PRIMARY KEY, pw text); INSERT INTO logins VALUES (1, 'a')").await;
        trigger(&db, "frozen", "BEFORE UPDATE ON items", "IF OLD.name = 'shipped' THEN RETURN NULL; END IF").await;
        trigger(&db, "hashed", "BEFORE INSERT ON logins", "NEW.pw = md5(NEW.pw)").await;
        db.round_trip("UPDATE items SET name = 'paid' WHERE id = 1", &[], Some(1), &["items"]).await;
        let answer = db.undo(&ok(db.write("UPDATE items SET name = 'shipped' WHERE id = 1").await)).await;
        has(&answer, json!({"code": "undo_conflict"}));
        says(&answer, "other values in name");

        says(&db.impact("DELETE FROM logins").await["undoNote"], "hashed on logins");
        let answer = db.undo(&ok(db.write("DELETE FROM logins").await)).await;
        has(&answer, json!({"code": "undo_conflict"}));
        says(&answer, "other values in pw");
        assert_eq!(db.direct("SELECT count(*) FROM logins").await, ["0"]);
    }

    #[tokio::test]
    async fn stamps_may_be_set_anew_and_are_named() {
        let db = Db::<Postgres>::new().await;
        db.direct("ALTER TABLE items ADD updated_at timestamptz, ADD seen timestamptz").await;
        trigger(&db, "touch", "BEFORE INSERT OR UPDATE ON items", "NEW.updated_at = now()").await;
        trigger(&db, "see", "BEFORE UPDATE ON items", "NEW.seen = now()").await;
        for sql in ["UPDATE items SET stock = 4, updated_at = now() WHERE id = 1", "DELETE FROM items WHERE id = 2"] {
            says(&ok(db.undo(&ok(db.write(sql).await)).await), "updated_at");
        }
        assert_eq!(db.direct("SELECT count(*) FROM items WHERE stock = 0").await, ["10"]);
        let both = "UPDATE items SET stock = 1 WHERE id = 1; UPDATE items SET stock = 1 WHERE id = 2";
        has(&db.impact(both).await, json!({"rows": 2, "guarded": true}));
        let stamped = "UPDATE items SET stock = 1 WHERE id = 3; DELETE FROM items WHERE seen IS NOT NULL";
        has(&db.impact(stamped).await, json!({"rows": null}));
    }

    #[tokio::test]
    async fn only_whole_words_make_a_column_a_stamp() {
        let db = Db::<Postgres>::new().await;
        let stamps = ["\"updatedAt\"", "lastmodified", "row_version"].map(|name| (name, "ok"));
        let data = ["credited", "conversion", "updated_price"].map(|name| (name, "error"));
        for (at, (column, status)) in stamps.into_iter().chain(data).enumerate() {
            db.direct(&format!(
                "CREATE TABLE t{at} (id int PRIMARY KEY, {column} int); INSERT INTO t{at} VALUES (1, 1)"
            ))
            .await;
            trigger(&db, &format!("f{at}"), &format!("BEFORE INSERT ON t{at}"), &format!("NEW.{column} = 2")).await;
            has(&db.undo(&ok(db.write(&format!("DELETE FROM t{at}")).await)).await, json!({"status": status}));
        }
    }

    #[tokio::test]
    async fn a_later_change_to_what_passed_for_a_stamp_is_never_undone() {
        let db = Db::<Postgres>::new().await;
        db.direct("ALTER TABLE items ADD version integer DEFAULT 0").await;
        let bump = "IF NEW.stock <> OLD.stock THEN NEW.version = OLD.version + 1; END IF";
        trigger(&db, "bump", "BEFORE UPDATE ON items", bump).await;
        let added = ok(db.write("INSERT INTO items VALUES (11, 'a', 0)").await);
        for _ in 0..2 {
            ok(db.undo(&ok(db.write("UPDATE items SET stock = 1 WHERE id = 11").await)).await);
        }
        // The row has had each of the first two versions, and the undos left it at 4.
        for (version, status) in [(0, "error"), (2, "error"), (5, "error"), (4, "ok")] {
            db.direct(&format!("UPDATE items SET version = {version} WHERE id = 11")).await;
            has(&db.undo(&added).await, json!({"status": status}));
        }
    }

    #[tokio::test]
    async fn rows_that_an_earlier_trigger_writes_are_unknown() {
        let db = Db::<Postgres>::new().await;
        db.direct("CREATE TABLE trail (id serial PRIMARY KEY); CREATE TABLE copies (id serial PRIMARY KEY)").await;
        trigger(&db, "noted", "AFTER UPDATE ON items", "INSERT INTO trail DEFAULT VALUES").await;
        trigger(&db, "copied", "AFTER INSERT ON trail", "INSERT INTO copies DEFAULT VALUES").await;
        for table in ["trail", "copies"] {
            let sql = format!("UPDATE items SET stock = stock + 1 WHERE id = 1; DELETE FROM {table} WHERE id > 0");
            has(&db.impact(&sql).await["statements"][1], json!({"rows": null}));
            ok(db.write(&sql).await);
        }
    }

    #[tokio::test]
    async fn no_undo_is_promised_where_a_trigger_adds_a_child() {
        let db = Db::<Postgres>::new().await;
        db.direct("CREATE TABLE prefs (item integer PRIMARY KEY REFERENCES items ON DELETE CASCADE)").await;
        trigger(&db, "equip", "AFTER INSERT ON items", "INSERT INTO prefs VALUES (NEW.id)").await;
        for sql in ["INSERT INTO items VALUES (11, 'a', 0)", "DELETE FROM items WHERE id = 11"] {
            says(&db.impact(sql).await["undoNote"], "adds rows to prefs");
            has(&ok(db.write(sql).await), json!({"undoable": false}));
        }
        db.round_trip("UPDATE items SET stock = 1", &[], Some(10), &["items"]).await;
    }

    #[tokio::test]
    async fn a_child_that_the_login_cannot_read_matters_only_if_it_cascades() {
        let db = Db::<Postgres>::new().await;
        db.direct("CREATE TABLE holds (item integer REFERENCES items); GRANT ALL ON items TO pg_monitor").await;
        let limited = Client::new(&format!("{}?options=-c%20role%3Dpg_monitor", db.url));
        let sql = "INSERT INTO items VALUES (11, 'a', 0)";
        limited.round_trip(sql, &[], Some(1), &["items"]).await;
        db.direct("CREATE TABLE parts (item integer REFERENCES items ON DELETE CASCADE)").await;
        says(&limited.impact(sql).await["undoNote"], "rows of parts");
        has(&ok(limited.write(sql).await), json!({"undoable": false}));
    }

    #[tokio::test]
    async fn a_value_that_is_too_long_is_shown_uncut() {
        let db = Db::<Postgres>::new().await;
        db.direct("CREATE TABLE codes (id integer PRIMARY KEY, v varchar(3), c char(3)); INSERT INTO codes VALUES (1)")
            .await;
        for (set, after) in
            [("v = 'abcdef'", "abcdef"), ("v = 'abc  '", "abc"), ("c = 'wxyz'", "wxyz"), ("c = 7", "7  ")]
        {
            let impact = db.impact(&format!("UPDATE codes SET {set}")).await;
            has(&impact["statements"][0]["samples"][0]["cells"][0], json!({"after": {"value": after}}));
        }
    }
}

#[cfg(feature = "mysql")]
#[tokio::test]
async fn mysql_triggers_leave_rows_unknown_and_stop_an_inexact_undo() {
    let db = Db::<crate::mysql::MySql>::new().await;
    db.direct("CREATE TABLE trail (id integer PRIMARY KEY AUTO_INCREMENT)").await;
    db.direct("CREATE TRIGGER noted AFTER UPDATE ON items FOR EACH ROW INSERT INTO trail VALUES (NULL)").await;
    db.direct("CREATE TRIGGER loud BEFORE INSERT ON items FOR EACH ROW SET NEW.name = UPPER(NEW.name)").await;
    let sql = "UPDATE items SET stock = 1 WHERE id = 1; DELETE FROM trail WHERE id > 0";
    has(&db.impact(sql).await, json!({"rows": null}));
    ok(db.write(sql).await);
    says(&db.undo(&ok(db.write("DELETE FROM items WHERE id = 2").await)).await, "other values in name");
}

#[cfg(feature = "sqlite")]
#[tokio::test]
async fn a_restored_row_keeps_the_rowid_that_a_search_index_knows_it_by() {
    let db = Db::<crate::sqlite::Sqlite>::new().await;
    db.direct(
        "CREATE TABLE docs (k text PRIMARY KEY, body); INSERT INTO docs VALUES ('a', 'one'), ('b', 'two');
         CREATE TABLE bare (k text PRIMARY KEY, n) WITHOUT ROWID; INSERT INTO bare VALUES ('a', 1);
         CREATE VIRTUAL TABLE search USING fts5(body); INSERT INTO search (rowid, body) SELECT rowid, body FROM docs",
    )
    .await;
    for sql in ["DELETE FROM docs WHERE k = 'a'", "REPLACE INTO docs VALUES ('a', 'new')", "DELETE FROM bare"] {
        let write = ok(db.write(sql).await);
        has(&write, json!({"undoable": true}));
        ok(db.undo(&write).await);
        let found = db.read("SELECT k FROM search JOIN docs ON docs.rowid = search.rowid WHERE search.body = 'one'");
        says(&found.await["rows"], "a");
    }
}
