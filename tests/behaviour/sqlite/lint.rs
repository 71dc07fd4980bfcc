//! The linter's claims about SQLite, against the library.

use lazysql::dialect::Sqlite;
use rusqlite::Connection;

use crate::lint::rules;

const SCHEMA: &str = "PRAGMA foreign_keys = ON;
    CREATE TABLE t (id integer PRIMARY KEY, a integer);
    CREATE TABLE child (t integer REFERENCES t ON DELETE CASCADE);
    INSERT INTO t VALUES (1, 1);
    INSERT INTO child VALUES (1);";

fn database() -> Connection {
    let database = Connection::open_in_memory().unwrap();
    database.execute_batch(SCHEMA).unwrap();
    database
}

#[test]
fn a_statement_is_reported_if_and_only_if_it_fails() {
    for (sql, expected) in [
        ("ALTER TABLE t ADD z UNIQUE", &["unsupported_column"][..]),
        ("ALTER TABLE t ADD z DEFAULT CURRENT_TIMESTAMP", &["unsupported_column"]),
        ("ALTER TABLE t ADD z DEFAULT (random())", &["unsupported_column"]),
        ("ALTER TABLE t ADD z AS (a + 1) STORED", &["unsupported_column"]),
        ("ALTER TABLE t ADD z NOT NULL", &["required_column"]),
        ("ALTER TABLE t ALTER COLUMN a TYPE text", &["unsupported_alter"]),
        ("ALTER TABLE t ADD CONSTRAINT u UNIQUE (a)", &["unsupported_alter"]),
        ("ALTER TABLE t ADD y, ADD z", &["unsupported_alter"]),
        ("BEGIN; VACUUM; COMMIT", &["fails_in_transaction"]),
        ("BEGIN; BEGIN; COMMIT", &["nested_transaction"]),
        ("ALTER TABLE t ADD z NOT NULL DEFAULT (-1)", &[]),
        ("ALTER TABLE t ADD z AS (a + 1)", &[]),
        ("ALTER TABLE t ALTER COLUMN a SET NOT NULL", &[]),
        ("ALTER TABLE t ADD CONSTRAINT c CHECK (a > 0)", &[]),
    ] {
        assert_eq!(database().execute_batch(sql).is_ok(), expected.is_empty(), "{sql}");
        assert_eq!(rules(&Sqlite, SCHEMA, sql), expected, "{sql}");
    }
}

#[test]
fn a_rebuild_is_reported_if_and_only_if_it_loses_the_child_rows() {
    let rebuild = "CREATE TABLE n (id integer PRIMARY KEY); INSERT INTO n SELECT id FROM t; DROP TABLE t; ALTER TABLE n RENAME TO t";
    for (start, expected) in [
        ("BEGIN", &["rebuild_with_foreign_keys"][..]),
        ("BEGIN; PRAGMA foreign_keys = OFF", &["pragma_in_transaction", "rebuild_with_foreign_keys"]),
        ("PRAGMA foreign_keys = OFF; BEGIN", &[]),
    ] {
        let (database, sql) = (database(), format!("{start}; {rebuild}; COMMIT; PRAGMA foreign_keys = ON"));
        database.execute_batch(&sql).unwrap();
        let survives: bool = database.query_row("SELECT count(*) FROM child", [], |row| row.get(0)).unwrap();
        assert_eq!((survives, &*rules(&Sqlite, SCHEMA, &sql)), (expected.is_empty(), expected), "{sql}");
    }
}
