use super::deed::Place;
use super::{Harm, Pattern, harm, statement};
use crate::dialect::{Dialect, MsSql, MySql, Postgres};

/// Each write that the text spells out, such as `Delete t`.
fn writes(dialect: &dyn Dialect, sql: &str) -> Vec<String> {
    let mut all = Vec::new();
    statement::each(dialect.grammar().unwrap(), sql, &dialect.analyze(sql), |_, found| match found {
        Ok(found) => all.extend(found.iter().map(|mention| match &mention.place {
            Place::Named(name) => format!("{:?} {}", mention.act, name.name),
            place => format!("{:?} {place:?}", mention.act),
        })),
        Err(_) => all.push("unknown".into()),
    });
    all
}

#[test]
fn every_form_of_write_names_its_table() {
    let cases: &[(&dyn Dialect, &str, &str)] = &[
        (&MsSql, "DELETE TOP (5) shop..[t] WHERE id = 1", "Delete t"),
        (&MsSql, "UPDATE a SET x = 1 FROM dbo.t AS a", "Update t"),
        (&MsSql, "DELETE a FROM (SELECT * FROM t) a", "Delete t"),
        (&MsSql, "WITH notes AS (SELECT * FROM t) DELETE FROM notes WHERE id = 1", "unknown"),
        (&MsSql, "DELETE FROM a OUTPUT deleted.id INTO t", "Insert t"),
        (&MsSql, "MERGE t USING s ON 1 = 1 WHEN NOT MATCHED BY SOURCE THEN DELETE;", "Delete t"),
        (&MsSql, "ALTER TABLE a SWITCH TO t", "Alter t"),
        (&MsSql, "IF 1 = 1 DROP TABLE t", "unknown"),
        (&MsSql, "EXEC p", "unknown"),
        (&MySql, "DELETE LOW_PRIORITY QUICK a.*, t.* FROM a JOIN t", "Delete t"),
        (&MySql, "DELETE FROM a, t USING a JOIN t", "Delete t"),
        (&MySql, "UPDATE IGNORE (t) SET x = 1", "Update t"),
        (&MySql, "UPDATE a JOIN t ON a.id = t.id SET a.x = 1, y = 2", "Update t"),
        (&MySql, "INSERT t SET x = 1 ON DUPLICATE KEY UPDATE x = 2", "Update t"),
        (&MySql, "ALTER TABLE t TRUNCATE PARTITION p", "Truncate t"),
        (&MySql, "ALTER TABLE a EXCHANGE PARTITION p WITH TABLE t", "Alter t"),
        (&MySql, "CREATE OR REPLACE TABLE t (id int)", "Drop t"),
        (&MySql, "CREATE EVENT e ON SCHEDULE EVERY 1 DAY DO DELETE FROM t", "Create Anywhere"),
        (&Postgres, "TRUNCATE TABLE a, ONLY t RESTART IDENTITY", "Truncate t"),
        (&Postgres, "UPDATE ONLY (t) SET x = 1", "Update t"),
        (&Postgres, "SELECT 1 INTO TEMP t", "Create t"),
        (&Postgres, "CREATE TABLE a () INHERITS (b, t)", "Alter t"),
        (&Postgres, "DROP TRIGGER guard ON t", "Drop t"),
        (&Postgres, "GRANT DELETE ON TABLE a, t TO app", "Grant t"),
        (&Postgres, "DROP TYPE mood CASCADE", "Drop Anywhere"),
        (&Postgres, "DROP MATERIALIZED VIEW IF EXISTS t", "Drop t"),
    ];
    let misses = cases.iter().map(|(dialect, sql, wanted)| (sql, wanted, writes(*dialect, sql)));
    let misses: Vec<_> = misses.filter(|(_, wanted, found)| !found.iter().any(|it| it == *wanted)).collect();
    assert!(misses.is_empty(), "{misses:#?}");
}

#[test]
fn a_table_that_is_only_read_is_not_written() {
    for (sql, wanted) in [
        ("UPDATE t SET x = replace(u.x, 'a', 'b') FROM u WHERE u.id = t.id", &["Update t"][..]),
        ("DELETE FROM t USING u WHERE u.id = t.id", &["Delete t"]),
        ("INSERT INTO t SELECT * FROM u FOR UPDATE", &["Insert t"]),
        ("CREATE VIEW t AS SELECT * FROM u JOIN v ON u.id = v.id", &["Create t"]),
        ("ALTER TABLE t ADD FOREIGN KEY (a) REFERENCES u ON DELETE RESTRICT", &["Alter t"]),
        ("VACUUM t", &[]),
    ] {
        assert_eq!(writes(&Postgres, sql), wanted, "{sql}");
    }
}

#[test]
fn harm_tells_adding_from_destroying() {
    for (sql, wanted) in [
        ("INSERT INTO t VALUES (1); ALTER TABLE t ADD COLUMN type int", Harm::None),
        ("UPDATE t SET x = 1 WHERE id = 1", Harm::Overwrites),
        ("UPDATE t SET x = 1 WHERE 1 = 1", Harm::Destroys),
        ("ALTER TABLE t ALTER COLUMN x TYPE int", Harm::Destroys),
        ("WITH gone AS (DELETE FROM t WHERE id = 1) SELECT 1", Harm::Destroys),
        ("SELECT purge()", Harm::Unknown),
    ] {
        assert_eq!(harm(Postgres.grammar(), sql, &Postgres.analyze(sql)), wanted, "{sql}");
    }
}

#[test]
fn a_pattern_that_could_match_nothing_is_refused() {
    assert_eq!("\"a b\".[c.d]".parse::<Pattern>().unwrap(), "`a b`.\"c.d\"".parse().unwrap());
    for text in ["", "a.b.c", "a,b", "a, b", "a b", "*_log", "audit%", "a.", "\"a"] {
        assert!(text.parse::<Pattern>().is_err(), "{text}");
    }
}
