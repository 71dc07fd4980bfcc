//! Inserts and upserts whose keys aren't stored or compared as they were written.

use serde_json::json;

use crate::harness::{Client, has};

/// Checks that a write promises no undo, and applies.
async fn applies_without_undo(db: &Client, sql: &str, rows: Option<u64>) {
    let (review, impact) = db.shown(sql, &[]).await;
    has(&impact, json!({"rows": rows, "undoable": false}));
    has(&db.approve(&review).await, json!({"status": "ok", "undoable": false}));
}

#[cfg(feature = "sqlite")]
mod sqlite {
    use super::*;
    use crate::harness::{Db, says};
    use crate::sqlite::Sqlite;

    #[tokio::test]
    async fn a_row_that_collides_by_its_indexs_collation_is_restored() {
        let db = Db::<Sqlite>::new().await;
        db.direct(
            "CREATE TABLE people (id integer PRIMARY KEY, mail text, n); CREATE TABLE log (n);
             CREATE UNIQUE INDEX folded ON people (mail COLLATE NOCASE); INSERT INTO people VALUES (1, 'ada@x', 1);
             CREATE TRIGGER noted AFTER UPDATE ON people BEGIN INSERT INTO log VALUES (1); END",
        )
        .await;
        for sql in [
            "INSERT INTO people (mail, n) VALUES ('ADA@x', 2) ON CONFLICT (mail) DO UPDATE SET n = 2",
            "INSERT OR REPLACE INTO people (mail, n) VALUES ('ADA@x', 2)",
        ] {
            says(&db.round_trip(sql, &[], Some(1), &["people"]).await, "1 row(s) with the same keys");
        }
        db.direct("CREATE TRIGGER pruned AFTER INSERT ON people BEGIN DELETE FROM people WHERE n < new.n; END").await;
        applies_without_undo(&db, "REPLACE INTO people VALUES (2, 'bob@x', 2)", None).await;
    }

    #[tokio::test]
    async fn no_undo_is_promised_where_a_trigger_moves_rows_to_other_keys() {
        let db = Db::<Sqlite>::new().await;
        for (at, (action, is_undoable)) in [
            ("UPDATE T SET id = id + 100 WHERE id = new.id", false),
            ("UPDATE T SET rowid = -rowid WHERE rowid = new.rowid", false),
            ("INSERT INTO relay VALUES (new.id)", false),
            ("UPDATE T SET n = 'row ' || id WHERE id = new.id", true),
        ]
        .into_iter()
        .enumerate()
        {
            let table = format!("t{at}");
            let setup = format!(
                "CREATE TABLE T (id integer PRIMARY KEY, n); DROP TABLE IF EXISTS relay; CREATE TABLE relay (id);
                 CREATE TRIGGER T_relayed AFTER INSERT ON relay BEGIN UPDATE T SET id = id + 100 WHERE id = new.id; END;
                 CREATE TRIGGER T_added AFTER INSERT ON T BEGIN {action}; END"
            );
            db.direct(&setup.replace(" T ", &format!(" {table} ")).replace(" T_", &format!(" {table}_"))).await;
            let insert = format!("INSERT INTO {table} VALUES (1, 1)");
            if is_undoable {
                db.round_trip(&insert, &[], Some(1), &[&table]).await;
            } else {
                applies_without_undo(&db, &insert, Some(1)).await;
                applies_without_undo(
                    &db,
                    &format!("INSERT INTO {table} VALUES (2, 1) ON CONFLICT DO UPDATE SET n = 2"),
                    None,
                )
                .await;
            }
        }
        db.direct("CREATE TRIGGER moved AFTER UPDATE OF stock ON items BEGIN UPDATE items SET id = -id WHERE id = new.id; END").await;
        applies_without_undo(&db, "UPDATE items SET stock = 1 WHERE id = 1", Some(1)).await;
    }

    #[tokio::test]
    async fn a_null_primary_key_is_inserted_without_undo() {
        let db = Db::<Sqlite>::new().await;
        db.direct("CREATE TABLE tags (id text PRIMARY KEY, n)").await;
        db.round_trip("INSERT INTO tags VALUES (?, 1)", &[5], Some(1), &["tags"]).await;
        for sql in ["INSERT INTO tags (n) VALUES (1)", "REPLACE INTO tags VALUES (NULL, 1)"] {
            applies_without_undo(&db, sql, Some(1)).await;
        }
    }
}

#[cfg(feature = "mysql")]
mod mysql {
    use super::*;
    use crate::harness::{Db, says};
    use crate::mysql::MySql;

    #[tokio::test]
    async fn a_key_is_matched_as_its_column_stores_it() {
        let db = Db::<MySql>::new().await;
        for (kind, there, given) in [
            ("datetime", "'2024-01-01 10:00:00'", "'2024-01-01 10:00:00.250'"),
            ("timestamp NULL", "'2024-01-01 10:00:00'", "'2024-01-01 10:00:00.250'"),
            ("time", "'10:00:00'", "'10:00:00.250'"),
            ("date", "'2024-01-01'", "'2024-01-01 10:00:00'"),
            ("decimal(5, 2)", "1.01", "1.005"),
            ("integer unsigned", "2", "1.6"),
            ("binary(4)", "x'11220000'", "x'1122'"),
            ("varchar(9)", "'0'", "0"),
            ("char(3) CHARACTER SET latin1", "'a'", "'A '"),
        ] {
            db.direct(&format!(
                "DROP TABLE IF EXISTS keyed, plain; CREATE TABLE plain (k {} PRIMARY KEY, n integer);
                 CREATE TABLE keyed (id integer AUTO_INCREMENT PRIMARY KEY, u integer, k {kind}, n integer, UNIQUE (u, k));
                 INSERT INTO keyed VALUES (1, 1, {there}, 1)",
                kind.trim_end_matches(" NULL")
            ))
            .await;
            let into = format!("INTO keyed (u, k, n) VALUES (1, {given}, 2)");
            for sql in [format!("REPLACE {into}"), format!("INSERT {into} ON DUPLICATE KEY UPDATE n = 2")] {
                says(&db.round_trip(&sql, &[], Some(1), &["keyed"]).await, "1 row(s) with the same keys");
            }
            db.round_trip(&format!("INSERT INTO plain VALUES ({given}, 1)"), &[], Some(1), &["plain"]).await;
        }
    }

    #[tokio::test]
    async fn text_keys_are_compared_as_the_server_does() {
        let db = Db::<MySql>::new().await;
        db.direct("CREATE TABLE codes (code varchar(9) PRIMARY KEY, n integer); INSERT INTO codes VALUES ('abc', 0)")
            .await;
        for (sql, rows) in [
            ("INSERT INTO codes VALUES (0, 5) ON DUPLICATE KEY UPDATE n = 5", 1),
            ("INSERT INTO codes VALUES ('x', 9), ('X', 1) ON DUPLICATE KEY UPDATE n = n + 1", 2),
            ("REPLACE INTO codes VALUES ('x', 9), ('X', 1)", 2),
        ] {
            says(&db.round_trip(sql, &[], Some(rows), &["codes"]).await, "0 row(s) with the same keys");
        }
    }

    #[tokio::test]
    async fn keys_that_cannot_be_told_are_written_without_undo() {
        let db = Db::<MySql>::new().await;
        db.direct(
            "CREATE TABLE floats (k float PRIMARY KEY); CREATE TABLE tokens (id char(36) PRIMARY KEY);
             CREATE TABLE people (id integer AUTO_INCREMENT PRIMARY KEY, mail varchar(9) UNIQUE);
             INSERT INTO people VALUES (1, 'a');
             CREATE TRIGGER made BEFORE INSERT ON tokens FOR EACH ROW SET NEW.id = UUID();
             CREATE TRIGGER trimmed BEFORE INSERT ON people FOR EACH ROW SET NEW.mail = TRIM(NEW.mail)",
        )
        .await;
        db.round_trip("INSERT INTO people (mail) VALUES (' b')", &[], Some(1), &["people"]).await;
        for (sql, rows) in [
            ("INSERT INTO floats VALUES (0.1)", Some(1)),
            ("REPLACE INTO floats VALUES (0.1)", None),
            ("INSERT INTO tokens VALUES ('')", Some(1)),
            ("REPLACE INTO people (mail) VALUES (' a')", None),
        ] {
            applies_without_undo(&db, sql, rows).await;
        }
    }

    #[tokio::test]
    async fn a_row_that_is_replaced_unforeseen_trips_the_guard() {
        let db = Db::<MySql>::new().await;
        db.direct(
            "CREATE TABLE sizes (id integer AUTO_INCREMENT PRIMARY KEY, size enum('s', 'm') UNIQUE, n integer);
             INSERT INTO sizes VALUES (1, 'm', 1)",
        )
        .await;
        // Text that is no label is stored as a position, but isn't compared as one.
        has(&db.write("REPLACE INTO sizes (size, n) VALUES ('2', 2)").await, json!({"code": "row_guard"}));
        assert_eq!(db.direct("SELECT n FROM sizes").await, ["1"]);
    }
}

#[cfg(feature = "postgres")]
mod postgres {
    use super::*;
    use crate::harness::{Db, ok};
    use crate::postgres::Postgres;

    #[tokio::test]
    async fn a_new_row_that_gets_a_child_is_not_taken_for_an_old_one() {
        let db = Db::<Postgres>::new().await;
        db.direct(
            "CREATE TABLE tree (id integer PRIMARY KEY, up integer REFERENCES tree);
             CREATE TABLE split (id integer PRIMARY KEY, up integer) PARTITION BY HASH (id);
             CREATE TABLE whole PARTITION OF split FOR VALUES WITH (MODULUS 1, REMAINDER 0);
             CREATE TABLE profiles (id integer PRIMARY KEY REFERENCES items);
             CREATE FUNCTION profile() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO profiles VALUES (NEW.id); RETURN NEW; END $$;
             CREATE TRIGGER profile AFTER INSERT ON items FOR EACH ROW EXECUTE FUNCTION profile()",
        )
        .await;
        let upsert =
            |table| format!("INSERT INTO {table} VALUES (2, NULL), (3, 2) ON CONFLICT (id) DO UPDATE SET up = 2");
        for table in ["tree", "split"] {
            db.round_trip(&upsert(table), &[], Some(2), &[table]).await;
        }
        db.direct("ALTER TABLE split ADD FOREIGN KEY (up) REFERENCES split").await;
        applies_without_undo(&db, &upsert("split"), None).await;
        ok(db.write("INSERT INTO items VALUES (11, 'a', 1) ON CONFLICT (id) DO UPDATE SET stock = 1").await);
    }

    #[tokio::test]
    async fn values_take_their_columns_types() {
        let db = Db::<Postgres>::new().await;
        let rounded = "INSERT INTO items VALUES (1.6, 'a', 1) ON CONFLICT (id) DO UPDATE SET stock = 7";
        db.round_trip(rounded, &[], Some(1), &["items"]).await;
        let absent = "INSERT INTO items (id, stock) SELECT $1, $2 WHERE NOT EXISTS (SELECT 1 FROM items WHERE id = $1)";
        db.round_trip(absent, &[11, 2], Some(1), &["items"]).await;
        let skipping = db.impact("INSERT INTO items VALUES (1, 'a', 1) ON CONFLICT DO NOTHING").await;
        has(&skipping["statements"][0], json!({"change": "insert"}));
    }

    #[tokio::test]
    async fn an_upsert_is_guarded_if_its_trigger_leaves_the_key_alone() {
        let db = Db::<Postgres>::new().await;
        db.direct(
            "CREATE FUNCTION label() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.name = 'item ' || NEW.id; RETURN NEW; END $$;
             CREATE TRIGGER label BEFORE INSERT ON items FOR EACH ROW EXECUTE FUNCTION label()",
        )
        .await;
        let upsert = "INSERT INTO items VALUES (1, '', 1), (11, '', 1) ON CONFLICT (id) DO UPDATE SET stock = 7";
        db.round_trip(upsert, &[], Some(2), &["items"]).await;
    }

    #[tokio::test]
    async fn a_new_row_that_unfollowed_code_moves_stops_a_write_that_promised_an_undo() {
        let db = Db::<Postgres>::new().await;
        db.direct(
            "CREATE FUNCTION move() RETURNS trigger LANGUAGE plpgsql
               AS $$ BEGIN EXECUTE 'UPDATE items SET id = -id WHERE id = 11'; RETURN NULL; END $$;
             CREATE TRIGGER move AFTER INSERT ON items FOR EACH ROW EXECUTE FUNCTION move()",
        )
        .await;
        has(&db.write("INSERT INTO items VALUES (11, '', 1)").await, json!({"code": "not_undoable"}));
        assert_eq!(db.stock().await, 0);
    }

    #[tokio::test]
    async fn a_key_that_a_trigger_may_set_is_unknown() {
        let db = Db::<Postgres>::new().await;
        db.direct(
            "CREATE TABLE people (mail text PRIMARY KEY, n integer); INSERT INTO people VALUES ('bob', 1);
             CREATE FUNCTION fold() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.mail = lower(NEW.mail); RETURN NEW; END $$;
             CREATE TRIGGER fold BEFORE INSERT OR UPDATE ON people FOR EACH ROW EXECUTE FUNCTION fold()",
        )
        .await;
        db.round_trip("INSERT INTO people VALUES ('Eve', 1)", &[], Some(1), &["people"]).await;
        applies_without_undo(&db, "INSERT INTO people VALUES ('Bob', 2) ON CONFLICT (mail) DO UPDATE SET n = 2", None)
            .await;
        applies_without_undo(&db, "UPDATE people SET mail = 'Al' WHERE mail = 'bob'", None).await;
        assert_eq!(db.direct("SELECT mail || n FROM people").await, ["al2"]);
    }
}
