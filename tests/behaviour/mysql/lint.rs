//! The linter's claims about MySQL and MariaDB, against the server.

use lazysql::dialect::MySql;
use mysql_async::prelude::Queryable;

use super::{Db, connect, is_mariadb};
use crate::lint::rules;

const SCHEMA: &str = "DROP TABLE IF EXISTS t;
    CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL DEFAULT 1, b int, v varchar(40), e enum('x', 'y'), body text);
    INSERT INTO t VALUES (1, 1, 1, 'v', 'x', ''), (2, 1, 1, 'v', 'x', '');";

/// The server refuses `LOCK = NONE` for exactly the changes that would block writes.
#[tokio::test]
async fn a_change_is_reported_if_and_only_if_the_server_cannot_make_it_without_a_lock() {
    let db = Db::new().await;
    let mut conn = connect(&db.url).await;
    let version: String = conn.query_first("SELECT @@version").await.unwrap().unwrap();
    // Later versions of MariaDB copy without a lock, so there the copy itself is forbidden.
    let strict = if version.contains("MariaDB") && !version.starts_with("10.") { "ALGORITHM = INPLACE, " } else { "" };
    for (change, rule) in [
        ("MODIFY b bigint", "copying_alter"),
        ("MODIFY v varchar(20)", "copying_alter"),
        ("MODIFY v varchar(200)", "copying_alter"),
        ("MODIFY v text", "copying_alter"),
        ("MODIFY e enum('y', 'x')", "copying_alter"),
        ("DROP PRIMARY KEY", "copying_alter"),
        ("CONVERT TO CHARACTER SET latin1", "copying_alter"),
        ("ADD FOREIGN KEY (b) REFERENCES items (id)", "copying_alter"),
        ("ADD CHECK (b > 0)", "copying_alter"),
        ("ENGINE = MyISAM", "copying_alter"),
        ("ADD z int AS (b + 1) STORED", "filled_column"),
        ("ADD z int AUTO_INCREMENT UNIQUE", "filled_column"),
        ("ADD z char(36) DEFAULT (uuid())", "volatile_default"),
        ("ADD FULLTEXT (body)", "blocking_index"),
        ("ADD z int NOT NULL DEFAULT 0", ""),
        ("ADD z datetime DEFAULT CURRENT_TIMESTAMP", ""),
        ("ADD z int AS (b + 1) VIRTUAL", ""),
        ("ADD INDEX (b), ADD UNIQUE (id, b)", ""),
        ("MODIFY v varchar(60)", ""),
        ("MODIFY b int(11) NOT NULL", ""),
        ("MODIFY e enum('x', 'y', 'z')", ""),
        ("DROP PRIMARY KEY, ADD PRIMARY KEY (id, a)", ""),
        ("ENGINE = InnoDB", ""),
    ] {
        db.direct(SCHEMA).await;
        let refusal = conn.query_drop(format!("ALTER TABLE t {strict}LOCK = NONE, {change}")).await.err();
        let found = rules(&MySql, SCHEMA, &format!("SET lock_wait_timeout = 5; ALTER TABLE t {change}"));
        if rule.is_empty() {
            assert!(refusal.is_none() && found.is_empty(), "{change}: {refusal:?} {found:?}");
        } else {
            // MySQL refuses a volatile default in other words, as unsafe for replicas.
            let says = |text: &str| refusal.as_ref().is_some_and(|refusal| refusal.to_string().contains(text));
            let is_refused = says("not supported") || rule == "volatile_default" && says("unsafe");
            assert!(is_refused && found.contains(&rule), "{change}: {refusal:?} {found:?}");
        }
    }
}

#[tokio::test]
async fn what_is_said_to_be_lost_or_kept_is() {
    let db = Db::new().await;
    let mut cases = vec![
        (
            "lost_attributes",
            "ALTER TABLE t MODIFY a int; INSERT INTO t (id) VALUES (3); SELECT a FROM t WHERE id = 3",
            "NULL",
        ),
        ("required_column", "ALTER TABLE t ADD z int NOT NULL; SELECT z FROM t WHERE id = 1", "0"),
        (
            "implicit_commit",
            "BEGIN; DELETE FROM t WHERE id = 1; ALTER TABLE t ADD z int; ROLLBACK; SELECT count(*) FROM t",
            "1",
        ),
        (
            "non_transactional_engine",
            "ALTER TABLE t ENGINE = MyISAM; BEGIN; DELETE FROM t WHERE id = 1; ROLLBACK; SELECT count(*) FROM t",
            "1",
        ),
        ("and_in_set", "UPDATE t SET a = 5 AND b = 7 WHERE id = 1; SELECT concat(a, b) FROM t WHERE id = 1", "01"),
    ];
    if is_mariadb(&db).await {
        cases.push(("alter_ignore", "ALTER IGNORE TABLE t ADD UNIQUE (b); SELECT count(*) FROM t", "1"));
    }
    for (rule, sql, seen) in cases {
        db.direct(SCHEMA).await;
        assert_eq!(db.direct(sql).await, [seen], "{sql}");
        assert!(rules(&MySql, SCHEMA, sql).contains(&rule), "{sql}");
    }
}
