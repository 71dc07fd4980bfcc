use crate::Code;
use crate::classify::Placement::{self, Before, Begin, Commit, Standalone, Transaction};
use crate::classify::lex::MAX_DEPTH;
use crate::classify::{Effect, MAX_SQL_BYTES};
use crate::dialect::{Dialect, MsSql, MySql, Postgres, Sqlite};

#[track_caller]
fn splits(dialect: &dyn Dialect, separator: &str, parts: &[&str]) {
    let sql = parts.join(separator);
    assert_eq!(texts(dialect, &sql), parts);
}

fn texts<'a>(dialect: &dyn Dialect, sql: &'a str) -> Vec<&'a str> {
    dialect.analyze(sql).statements.into_iter().map(|statement| &sql[statement.span]).collect()
}

fn placements(dialect: &dyn Dialect, sql: &str) -> Vec<Placement> {
    let analysis = dialect.analyze(sql);
    assert_eq!(analysis.effect, Effect::Write, "{analysis:?}");
    analysis.statements.iter().map(|statement| statement.placement).collect()
}

fn slots(dialect: &dyn Dialect, sql: &str) -> Vec<Vec<Option<usize>>> {
    dialect.analyze(sql).statements.into_iter().map(|statement| statement.slots).collect()
}

#[test]
fn bodies_stay_whole() {
    let postgres = [
        "CREATE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT CASE WHEN true THEN 1 END; SELECT 2 AS end; END",
        "CREATE RULE r AS ON INSERT TO t DO (SELECT 1; SELECT 2)",
        "SELECT 3",
    ];
    splits(&Postgres, ";\n", &postgres);
    let sqlite = ["CREATE TEMP TRIGGER g AFTER INSERT ON t BEGIN SELECT CASE 1 WHEN 1 THEN 1 END; END", "SELECT 3"];
    splits(&Sqlite, ";", &sqlite);
    let mysql = [
        "CREATE DEFINER = a@b PROCEDURE IF NOT EXISTS p() l: BEGIN DECLARE EXIT HANDLER FOR NOT FOUND BEGIN SET a = 1; END;
            IF (a) THEN SELECT IF(a, 1, 2), begin, end; ELSEIF b THEN DROP TABLE IF EXISTS t; END IF;
            REPEAT SET a = CASE WHEN b THEN REPEAT('a', 2) END; UNTIL a END REPEAT;
            CASE a WHEN 1 THEN WHILE a DO LEAVE l; END WHILE; END CASE; END l",
        "CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW IF NEW.a THEN SET NEW.b = 1; END IF",
        "CREATE TRIGGER h BEFORE INSERT ON t FOR EACH ROW SET NEW.b = CASE WHEN 1 THEN 2 END",
        "CREATE FUNCTION f() RETURNS int RETURN 1 + CASE WHEN 1 THEN 2 END",
        "/*!50003 CREATE*/ /*!50017 DEFINER=a@b*/ /*!50003 TRIGGER i AFTER DELETE ON t FOR EACH ROW BEGIN DO 1; END */",
        "SELECT 3",
    ];
    splits(&MySql, ";\n", &mysql);
}

#[test]
fn client_directives_split_and_are_never_sent() {
    let sql = "\u{feff}DELIMITER $$\r\nCREATE PROCEDURE p() BEGIN DO '$$'; END$$\r\ndelimiter ;\r\nCALL p();";
    assert_eq!(texts(&MySql, sql), ["CREATE PROCEDURE p() BEGIN DO '$$'; END", "CALL p()"]);
    splits(&MsSql, "\r\n go -- next\r\n", &["CREATE PROC p AS SELECT 1; SELECT 2", "SELECT 1 go", "SELECT '\nGO\n'"]);
}

#[test]
fn transact_sql_needs_no_separator() {
    let parts = [
        "BEGIN TRAN",
        "INSERT t (a) SELECT 1 UNION ALL SELECT 2",
        "SELECT CASE WHEN a = 1 THEN 1 ELSE 2 END FROM t",
        "UPDATE t SET a = 1",
        "SET NOCOUNT ON",
        "ALTER TABLE t ADD FOREIGN KEY (a) REFERENCES u ON DELETE SET NULL",
        "DROP TABLE IF EXISTS u",
        "GRANT SELECT, UPDATE ON t TO a WITH GRANT OPTION",
        "MERGE t USING u ON 1 = 1 WHEN MATCHED THEN UPDATE SET a = 1 WHEN NOT MATCHED THEN INSERT VALUES (1);",
        "DECLARE @a int DELETE t WHERE a = @a",
        "COMMIT",
    ];
    splits(&MsSql, "\n", &parts);
}

#[test]
fn statements_are_placed_where_they_work() {
    let sql = "SET lock_timeout = 1; BEGIN; SAVEPOINT a; DELETE FROM t; END; SELECT 1";
    assert_eq!(placements(&Postgres, sql), [Before, Begin, Transaction, Transaction, Commit, Transaction]);
    let sql = "CREATE TABLE t (); CREATE UNIQUE INDEX CONCURRENTLY ON t (a); VACUUM";
    assert_eq!(placements(&Postgres, sql), [Transaction, Standalone, Standalone]);
    let sql = "DELETE FROM t; ALTER TABLE t ADD a int; CREATE TEMPORARY TABLE u (a int)";
    assert_eq!(placements(&MySql, sql), [Transaction, Standalone, Transaction]);
    let sql = "BEGIN; CREATE TABLE n (a); PRAGMA foreign_keys = OFF; DROP TABLE t; COMMIT; PRAGMA foreign_keys = ON";
    assert_eq!(placements(&Sqlite, sql), [Begin, Transaction, Before, Transaction, Commit, Transaction]);
}

#[test]
fn a_script_may_not_take_over_the_transaction_or_the_session() {
    for (sql, code) in [
        ("BEGIN", "transaction_control"),
        ("BEGIN; COMMIT", "transaction_control"),
        ("BEGIN; DELETE FROM t", "transaction_control"),
        ("DELETE FROM t; COMMIT", "transaction_control"),
        ("BEGIN; DELETE FROM t; ROLLBACK", "transaction_control"),
        ("BEGIN; DELETE FROM t; COMMIT; DELETE FROM u", "transaction_control"),
        ("BEGIN; DELETE FROM t; COMMIT; BEGIN; DELETE FROM u; COMMIT", "transaction_control"),
        ("SAVEPOINT a; SELECT 1", "transaction_control"),
        ("PRAGMA busy_timeout = 1; SELECT 1", "session_setting"),
        ("DELETE FROM t; PRAGMA foreign_keys = OFF; DROP TABLE u", "late_setting"),
    ] {
        let analysis = Sqlite.analyze(sql);
        let reason = analysis.worst_reason().unwrap();
        assert_eq!((reason.effect, reason.code, reason.help.is_some()), (Effect::Forbidden, code, true), "{sql}");
    }
}

#[test]
fn placeholders_map_to_the_callers_parameters() {
    let sql = "SELECT $2, '$3'; SELECT $1, $1; PREPARE p AS SELECT $9; CREATE FUNCTION f(int) RETURNS int RETURN $1";
    assert_eq!(slots(&Postgres, sql), [vec![None, Some(1)], vec![Some(0)], vec![], vec![]]);
    assert_eq!(slots(&MySql, "SELECT ?, '?', ?; SELECT ?"), [vec![Some(0), Some(1)], vec![Some(2)]]);
    assert_eq!(slots(&Sqlite, "SELECT :a, ?, :a; SELECT @b, :a"), [[Some(0), Some(1)], [Some(2), Some(0)]]);
    assert_eq!(slots(&Sqlite, "SELECT ?2, ?; SELECT $2, $1"), [vec![None, Some(1), Some(2)], vec![Some(1), Some(0)]]);
    assert_eq!(slots(&MsSql, "SELECT @P2, @@ROWCOUNT, @p1"), [[Some(0), Some(1)]]);
}

#[test]
fn only_a_closing_number_is_a_query_s_own_limit() {
    let limit = |sql| Postgres.analyze(sql).statements[0].own_limit;
    assert_eq!(limit("SELECT * FROM t OFFSET 2 limit 5 -- few"), Some(5));
    for sql in ["SELECT * FROM t LIMIT 5 * 900", "SELECT * FROM t LIMIT ALL", "TABLE a UNION (TABLE b LIMIT 5)"] {
        assert_eq!(limit(sql), None, "{sql}");
    }
}

#[test]
fn only_a_whole_query_is_wrappable() {
    let wraps = |sql| Postgres.analyze(sql).statements[0].is_wrappable;
    assert!(["SELECT f(1) -- c", "(TABLE t) ORDER BY 1", "WITH a AS (SELECT 1) TABLE a"].into_iter().all(wraps));
    let others = ["SHOW ALL", "EXPLAIN SELECT 1", "SELECT 1) a, (SELECT 2", "SELECT (1", "SELECT 1 FOR UPDATE"];
    assert!(!others.into_iter().any(wraps));
}

#[test]
fn text_that_cant_be_sent_is_an_error_with_a_next_step() {
    let (large, deep) = (" ".repeat(MAX_SQL_BYTES + 1), format!("SELECT {}", "(".repeat(MAX_DEPTH + 1)));
    for dialect in crate::dialect::built_in() {
        let syntax = ["", " ; -- only\n;", "SELECT 1\0", "SELECT 'a", "SELECT \"a"].map(|sql| (sql, Code::SyntaxError));
        for (sql, code) in syntax.into_iter().chain([(&*large, Code::TooLarge), (&*deep, Code::TooLarge)]) {
            let analysis = dialect.analyze(sql);
            let error = analysis.error.unwrap();
            assert_eq!(
                (analysis.effect, error.code, error.help.is_some()),
                (Effect::Forbidden, code, true),
                "{sql:.20}"
            );
        }
    }
    let error = Postgres.analyze("SELECT 1;\n  SELCT 2").error.unwrap();
    assert_eq!(error.to_string(), "no statement starts with SELCT (did you mean SELECT?)");
    assert_eq!((error.sql.line, error.sql.column), (Some(2), Some(3)));
}

#[test]
fn a_statement_is_named_by_what_it_does() {
    let sql = "with a as (select 1) delete from t; drop table t; create or replace view v as table t; (select 1)";
    let kinds: Vec<_> = Postgres.analyze(sql).statements.into_iter().map(|statement| statement.kind).collect();
    assert_eq!(kinds, ["DELETE", "DROP TABLE", "CREATE VIEW", "SELECT"]);
}
