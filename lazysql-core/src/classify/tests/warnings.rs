use crate::dialect::{Dialect, MsSql, MySql, Postgres};

#[track_caller]
fn warns(dialect: &dyn Dialect, sql: &str, rules: &[&str]) {
    let warnings = dialect.analyze(sql).statements.into_iter().flat_map(|statement| statement.warnings);
    assert_eq!(warnings.map(|warning| warning.rule).collect::<Vec<_>>(), rules, "{sql}");
}

#[test]
fn a_missing_where_is_noticed_wherever_the_change_is() {
    warns(&Postgres, "UPDATE t SET a = (SELECT 1 WHERE true)", &["no_where"]);
    warns(&Postgres, "WITH d AS (DELETE FROM t RETURNING a) SELECT * FROM d WHERE a = 1", &["no_where"]);
    warns(&Postgres, "EXPLAIN ANALYZE DELETE FROM t", &["no_where"]);
    warns(&Postgres, "DO $$ BEGIN DELETE FROM t; END $$", &["no_where", "hidden_effects"]);
    warns(&MsSql, "DECLARE @a int DELETE t SELECT 1 WHERE 1 = @a", &["no_where"]);
    warns(&Postgres, "INSERT INTO t VALUES (1) ON CONFLICT (a) DO UPDATE SET a = 2", &[]);
    warns(&Postgres, "ALTER TABLE t ADD FOREIGN KEY (a) REFERENCES u (a) ON DELETE CASCADE", &["foreign_key_scan"]);
}

#[test]
fn a_where_that_excludes_nothing_is_noticed() {
    for condition in ["1 = 1", "true", "(a = 1 OR 2 > 1)", "t.a = T.A", "NOT false AND 'a' = 'a'", "a LIKE '%'", "1"] {
        warns(&MySql, &format!("DELETE FROM t WHERE {condition} ORDER BY a LIMIT 9"), &["always_true_where"]);
    }
    for condition in ["1 = 1 AND a = 2", "? = ?", "a BETWEEN 1 AND 1", "a NOT LIKE '%'", "1 = 0", "a = b", "a <> a"] {
        warns(&MySql, &format!("UPDATE t SET a = 1 WHERE {condition}"), &[]);
    }
}

#[test]
fn losses_and_commits_are_announced() {
    warns(
        &Postgres,
        "DROP TABLE t; TRUNCATE u; ALTER TABLE v DROP a, ALTER b DROP DEFAULT",
        &["drop", "truncate", "drop_column", "drop_default"],
    );
    warns(&Postgres, "DROP INDEX CONCURRENTLY i", &["drop_object", "not_atomic"]);
    warns(&Postgres, "CALL p()", &["hidden_effects"]);
    warns(&MySql, "CALL p()", &["not_atomic", "hidden_effects"]);
    warns(&MySql, "TRUNCATE t", &["truncate", "not_atomic"]);
}

#[test]
fn nothing_in_the_text_silences_a_warning() {
    warns(&Postgres, "-- lazysql-ignore-file no_where\n-- lazysql-ignore no_where\nDELETE FROM t", &["no_where"]);
    warns(&Postgres, "-- +goose Down\nDROP TABLE t", &["drop"]);
    warns(&Postgres, "CREATE TABLE IF NOT EXISTS t (a int); DELETE FROM t; DROP TABLE t", &["no_where", "drop"]);
    warns(&Postgres, "CREATE TABLE n AS SELECT a FROM t; DROP TABLE t; ALTER TABLE n RENAME TO t", &["drop"]);
    warns(
        &Postgres,
        "ALTER TABLE t ADD IF NOT EXISTS a int; UPDATE t SET a = 1; ALTER TABLE t DROP a",
        &["no_where", "drop_column"],
    );
    warns(&Postgres, "DO $$ BEGIN EXECUTE 'TRUNCATE t'; END $$", &["truncate", "hidden_effects"]);
}

#[test]
fn a_review_has_the_linters_rules_without_its_nagging() {
    warns(&Postgres, "CREATE INDEX ON t (a)", &["blocking_index"]);
    warns(&Postgres, "UPDATE t SET a = NULL WHERE b = NULL", &["null_comparison"]);
    warns(&Postgres, "UPDATE t SET a = NULL WHERE id = $1", &[]);
    warns(&Postgres, "BEGIN; ALTER TABLE t ADD a int DEFAULT 0; COMMIT", &[]);
    warns(&Postgres, "CREATE TABLE t (a int); CREATE INDEX ON t (a)", &[]);
    warns(&MsSql, "ALTER TABLE dbo.t DISABLE TRIGGER audit", &["disabled_checks"]);
}
