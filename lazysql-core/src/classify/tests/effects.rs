use crate::classify::Effect::{self, Forbidden, Read, Write};
use crate::dialect::{Dialect, MsSql, MySql, Postgres, Sqlite};

/// One case a line, with `⏎` for a line break.
#[track_caller]
fn expect(dialect: &dyn Dialect, effect: Effect, lines: &str) {
    let wrong = lines.lines().map(|line| line.trim().replace('⏎', "\n")).filter_map(|sql| {
        let analysis = dialect.analyze(&sql);
        (analysis.effect != effect || analysis.error.is_some())
            .then(|| format!("{sql}\n    {:?} {:?}", analysis.worst_reason().map(|it| &it.message), analysis.error))
    });
    let wrong = wrong.collect::<Vec<_>>().join("\n");
    assert!(wrong.is_empty(), "not {effect:?}:\n{wrong}");
}

#[test]
fn every_labelled_case_gets_its_label() {
    for (dialect, case) in super::cases() {
        let analysis = dialect.analyze(&case.sql);
        assert_eq!((analysis.effect, &analysis.error), (case.expect, &None), "{}: {}", case.id, case.sql);
        for reason in analysis.statements.iter().flat_map(|statement| &statement.reasons) {
            assert_eq!(reason.help.is_some(), reason.effect == Forbidden, "{}", case.id);
        }
    }
}

#[test]
fn postgres_reads() {
    let sql = r#"SELECT * FROM generate_series(1, 3) g(n), unnest(ARRAY[1]) WITH ORDINALITY u(a, b), data d(x)
        WITH a(x) AS (VALUES (1)), b(y) AS NOT MATERIALIZED (TABLE a) SELECT * FROM (TABLE b) c(z)
        WITH RECURSIVE t(n) AS (SELECT 1) SEARCH DEPTH FIRST BY n SET o CYCLE n SET c USING p SELECT * FROM t
        SELECT a::vector(3), b::public.geometry(Point, 4326), CAST(c AS character varying(9)), timestamp(0) '2024-01-01'
        SELECT count(*) FILTER (WHERE a) OVER (PARTITION BY (b)), mode() WITHIN GROUP (ORDER BY (a)) FROM t
        SELECT a FROM t TABLESAMPLE system_rows (9) REPEATABLE (1) GROUP BY CUBE (a), ROLLUP (b) FETCH FIRST (2) ROWS ONLY
        SELECT 1 FROM a LEFT JOIN (SELECT 1) b ON true JOIN (c CROSS JOIN d) USING (id) WHERE x NOT ILIKE ('a') ESCAPE ('!')
        SELECT 1 FROM a JOIN b ON b.x IS NOT NULL JOIN (SELECT 1) c ON c.name = name JOIN (SELECT 2) d ON true
        SELECT * FROM jsonb_to_record('{}') AS x(a int, b varchar(3)), ROWS FROM (unnest(a), unnest(b)) r(p, q)
        SELECT * FROM XMLTABLE('/a' PASSING (x) COLUMNS n int), JSON_TABLE(j, '$' COLUMNS (a int PATH '$', NESTED '$.b' COLUMNS (c text)))
        SELECT 1 OPERATOR(pg_catalog.+) 2, pg_catalog."left"('a', 1), make_interval(days := 1), now() AT TIME ZONE ('UTC')
        SELECT status ILIKE ('a%'), value SIMILAR TO ('b'), name LIKE ('c'), uuid('a'), inet('::1') FROM t
        SELECT t.into, t.for, update, delete FROM t WHERE (insert > 1)
        SELECT sum(a) OVER (ORDER BY a ROWS (1) PRECEDING), sum(a) OVER (ORDER BY a DESC RANGE (1) PRECEDING) FROM t
        SELECT rolname, count(*) FROM pg_authid a LEFT JOIN pg_auth_members m ON m.member = a.oid GROUP BY 1
        EXPLAIN (VERBOSE) INSERT INTO t (a) VALUES (1) ON CONFLICT (a) DO UPDATE SET (a) = ROW(2)
        EXPLAIN (ANALYZE, BUFFERS) (SELECT 1)
        SELECT u.rolname FROM t, pg_authid u, (SELECT pg_authid.oid FROM pg_authid) g
        SELECT 1 FROM t source JOIN (SELECT 1) v ON value ILIKE ('a')
        BEGIN READ ONLY; SELECT 1; COMMIT
        SELECT E'a'⏎'\'; DELETE FROM t; --'"#;
    expect(&Postgres, Read, sql);
}

#[test]
fn postgres_writes() {
    let sql = r#"SELECT 1 AS as INTO t
        SELECT t.as INTO u FROM t
        SELECT 1_0. INTO t
        SELECT DISTINCT ON (a) f(a) FROM t
        SELECT 1 OPERATOR(pg_catalog.+) f(2)
        SELECT * FROM t, f(1) AS (values int)
        SELECT * FROM t, LATERAL f(1)
        SELECT a FROM t ORDER BY f(a) LIMIT g()
        SELECT filter(1)
        SELECT join(1)
        SELECT cube(1), public.lower('a')
        SELECT "LOWER"('a')
        SELECT "coalesce"(1)
        SELECT now() AT TIME ZONE f()
        SELECT substring('a' SIMILAR f() ESCAPE '#')
        SELECT x = 1 FROM t FOR NO KEY UPDATE
        WITH a AS (WITH b AS (SELECT 1) DELETE FROM t RETURNING *) SELECT 1
        WITH recursive AS (SELECT 1) UPDATE t SET a = 1
        EXPLAIN ANALYSE VERBOSE UPDATE t SET a = 1
        EXPLAIN (ANALYZE 'on') SELECT 1 INTO t
        EXPLAIN EXECUTE p
        SELECT table_to_xml(c.oid, true, true, '') FROM pg_class c
        SELECT E'a'⏎'\''; DELETE FROM t; --'
        SELECT * FROM pg_shadow
        SELECT a FROM pg_catalog.pg_authid a
        SELECT pg_authid FROM pg_authid JOIN t ON true
        SELECT a.to_json FROM pg_authid a
        SELECT 1, pg_authid x FROM pg_authid
        SELECT k FROM pg_authid a(a, b, c, d, e, f, g, h, i, j, k)
        SELECT j FROM (pg_authid CROSS JOIN t) j
        SELECT a FROM ONLY (pg_authid) a
        COPY pg_authid TO STDOUT
        COPY t FROM STDIN
        CREATE PROCEDURE p() LANGUAGE plpgsql AS $$ BEGIN COMMIT; RAISE NOTICE 'copy a to b'; END $$
        DO $$ DECLARE start int; BEGIN start := CASE WHEN true THEN start ELSE 1 END; SET LOCAL lock_timeout = 1; END $$
        SET statement_timeout = 0; SET client_encoding = 'UTF8'; SELECT set_config('search_path', '', false); DROP TABLE t"#;
    expect(&Postgres, Write, sql);
}

#[test]
fn postgres_refusals() {
    let sql = r#"SELECT U&"pg_read_fil!0065" /* c */ UESCAPE '!' ('a')
        SELECT PG_CATALOG . "pg_ls_dir" /* c */ ('.')
        UPDATE t SET a = pg_read_file('a')
        CREATE VIEW v AS SELECT pg_read_file('a')
        DO $$ BEGIN IF true THEN COPY t TO '/a'; END IF; END $$
        DO $$ DECLARE q text := 'COPY t TO PROGRAM ''a'''; BEGIN EXECUTE q; END $$
        DO $$ BEGIN EXECUTE 'SELECT pg_read' || '_file(''a'')'; END $$
        DO $$ BEGIN EXECUTE format('COPY t TO %L', 'a'); END $$
        DO E'BEGIN PERFORM pg_read_fil\x65(''a''); END'
        DO LANGUAGE plpython3u 'pass'
        CREATE FUNCTION f() RETURNS text BEGIN ATOMIC SELECT 1; SELECT lo_export(1, 'a'); END
        CREATE FUNCTION f() RETURNS int AS 'lib', 'f' LANGUAGE 'c'
        LOAD 'lib'
        CREATE SERVER s FOREIGN DATA WRAPPER postgres_fdw
        SELECT set_config('search_path', 'a', false)
        SET standard_conforming_strings TO off; DELETE FROM t
        SET ROLE admin; DELETE FROM t
        SET default_transaction_read_only = off; DELETE FROM t
        DISCARD ALL"#;
    expect(&Postgres, Forbidden, sql);
}

#[test]
fn mysql_reads() {
    let sql = r"SELECT CAST(a AS DECIMAL(9, 2)), CONVERT(a, CHAR(3)), CONVERT(a, DATETIME(6)), INSERT('a', 1, 1, 'b'), t.1st FROM t
        WITH c (a) AS (SELECT REPLACE('a', 'b', 'c')) SELECT * FROM c, (SELECT 1) d (e) WHERE a = ANY (SELECT 1)
        SELECT * FROM t PARTITION (p0) FORCE INDEX (i) WHERE MATCH (a) AGAINST ('b') AND 1 MEMBER OF (j)
        SELECT rank() OVER (ORDER BY a), @a, @@global.time_zone, sys.format_time(1), `sys`.`format_path`(a), t.into, t.for FROM t
        SELECT /*+ MAX_EXECUTION_TIME(1000) NO_INDEX(t i) */ 1 FROM t
        SELECT user, host FROM mysql.user
        SELECT * FROM user
        SELECT data, directory, engine FROM t
        SHOW COUNT(*) WARNINGS
        SHOW CREATE TABLE mysql.user
        SHOW COLUMNS FROM t WHERE `Key` = 'PRI'
        EXPLAIN ANALYZE FORMAT=TREE SELECT 1
        EXPLAIN FOR CONNECTION 1
        START TRANSACTION READ ONLY; SELECT 1; COMMIT";
    expect(&MySql, Read, sql);
}

#[test]
fn mysql_writes() {
    let sql = r"SELECT db.1f()
        SELECT 1f()
        SELECT 0x()
        SELECT 0Xf()
        SELECT {x f()}
        SELECT SQL_NO_CACHE f()
        SELECT `position`(1)
        SELECT 1 FROM t WHERE a = 1.0LOCK IN SHARE MODE
        SELECT \NINTO @a
        SELECT @`a`:=1
        SELECT LAST_INSERT_ID(5)
        SELECT NEXT /*+ a */ VALUE FOR s
        SELECT authentication_string FROM `mysql`.`user`
        SHOW CREATE USER a
        EXPLAIN FORMAT=JSON INTO @a SELECT 1
        ANALYZE LOCAL TABLE t
        DO 1
        /*!40101 SET NAMES utf8mb4 */; SET @a = 1, FOREIGN_KEY_CHECKS = 0, sql_mode = 'STRICT_ALL_TABLES'; DROP TABLE t
        BEGIN NOT ATOMIC DECLARE a INT; SET a = 1; DELETE FROM t; END
        UPDATE t SET global = 1
        CREATE PROCEDURE p() BEGIN START TRANSACTION; DELETE FROM t; ROLLBACK; END";
    expect(&MySql, Write, sql);
}

#[test]
fn mysql_refusals() {
    let sql = r"SELECT \NINTO OUTFILE 'a'
        SELECT 1 INTO /*!99999 x */ /*!50000 DUMPFILE */ 'a'
        SELECT 1 /*!99999 ' */ , load_file(0x61) -- ' */
        SELECT `load_file` ('a')
        SELECT /*+ MAX_EXECUTION_TIME(0) */ 1
        LOAD DATA LOCAL INFILE 'a' INTO TABLE t
        CREATE TABLE t (a INT) ENGINE = 'FEDERATED'
        CREATE PROCEDURE p() SELECT 1 INTO OUTFILE 'a'
        PREPARE s FROM 'SELECT load_file(''a'')'
        SET @q = CONCAT('SELECT 1 INTO ', 'OUTFILE ''a'''); PREPARE s FROM @q; EXECUTE s
        EXECUTE IMMEDIATE 'SET sql_mode = ''ANSI'''
        SET @a = 1, @@GLOBAL.general_log = 1; DELETE FROM t
        SET @@session.`sql_mode` = @old; DELETE FROM t
        SET NAMES gbk; DELETE FROM t
        SET CHARACTER SET gbk; DELETE FROM t
        SET autocommit = 1; DELETE FROM t
        SET STATEMENT max_statement_time = 0 FOR SELECT 1
        /*!50000 COMMIT */
        INSTALL PLUGIN a SONAME 'a.so'";
    expect(&MySql, Forbidden, sql);
}

#[test]
fn sqlite_statements() {
    let reads = r"SELECT $a(') -- '); DELETE FROM t
        SELECT CAST(a AS VARCHAR(9)), a LIKE ('b'), sum(a) FILTER (WHERE b) OVER (), edit FROM t /* open
        WITH c(a) AS (VALUES (1)) SELECT * FROM c, json_each('[]'), main.pragma_table_info('t')
        PRAGMA table_info = t
        PRAGMA foreign_keys";
    expect(&Sqlite, Read, reads);
    let writes = "SELECT $a('); DELETE FROM t; --'
        SELECT * FROM t, 'pragma_optimize'
        WITH c AS (SELECT 1) REPLACE INTO t VALUES (1)
        PRAGMA main.'user_version'(3)
        PRAGMA optimize
        PRAGMA not_known
        CREATE TABLE edit (a)";
    expect(&Sqlite, Write, writes);
    let refusals = "SELECT \u{feff}load_extension('a')
        SELECT [load_extension]('a')
        CREATE TRIGGER g AFTER INSERT ON t BEGIN SELECT writefile('a', 1); END
        PRAGMA \"query_only\"(0); DELETE FROM t
        PRAGMA foreign_keys = OFF";
    expect(&Sqlite, Forbidden, refusals);
}

#[test]
fn mssql_reads() {
    let sql = r"SELECT TOP (@P1) a FROM db.dbo.t x WITH (NOLOCK, FORCESEEK) JOIN db..u (NOLOCK) ON db.dbo.u.id = x.id
        SELECT TOP 5 a b, N'é' 'c', COUNT(*) OVER w FROM t WINDOW w AS (ORDER BY a) OPTION (MERGE JOIN, USE HINT ('a'), MAXDOP 1)
        SELECT a FROM t FOR SYSTEM_TIME CONTAINED IN ('a', 'b') x ORDER BY a OFFSET (1) ROWS FETCH NEXT 5 ROWS ONLY
        SELECT a FROM t FOR SYSTEM_TIME AS OF '2024' x CROSS APPLY (VALUES (1)) v(n) OUTER APPLY STRING_SPLIT(a, ',') s
        SELECT STUFF((SELECT ',' + a FROM t FOR XML PATH(''), TYPE).value('.', 'nvarchar(max)'), 1, 1, '')
        ;WITH XMLNAMESPACES ('a' AS n), c AS (SELECT 1 a) SELECT CONVERT(varchar(9), a) FROM c UNPIVOT (v FOR k IN (a)) u
        SELECT t.text FROM sys.dm_exec_requests r CROSS APPLY sys.dm_exec_sql_text(r.sql_handle) t⏎GO⏎SELECT 2
        SELECT STRING_AGG(a, ',') WITHIN GROUP (ORDER BY a), receive, b COLLATE Latin1_General_BIN c FROM t
        SELECT geography::Point(1, 2, 4326).STDistance(g), a AT TIME ZONE 'UTC' b FROM t
        SELECT a FROM t ORDER BY 1 OFFSET @P1 ROWS
        DECLARE @a int = 1, @b date; SET @a = (SELECT 2); IF @a > 1 BEGIN SELECT @a END ELSE SELECT 0
        EXEC sp_columns @table_name = t";
    expect(&MsSql, Read, sql);
}

#[test]
fn mssql_writes() {
    let sql = "SELECT 1eDELETE FROM t
        SELECT £1DELETE FROM t
        SELECT $1EXEC('a')
        SELECT 0xUPDATE t SET a = 1
        SELECT 1\u{200b}DELETE\u{a0}FROM t
        SELECT 1\u{1}DELETE t
        SELECT 1 DISABLE TRIGGER ALL ON t
        SELECT 1 RECEIVE * FROM q
        SELECT 1 END CONVERSATION @h
        SELECT 1 CHECKPOINT
        SELECT 1 a NEWVERB b
        SELECT 1 WAITFOR DELAY '01:00'
        SELECT (1 DELETE FROM t)
        SELECT TOP (1) dbo.f(1)
        SELECT * FROM f(1)
        SELECT * FROM t WITH (NOLOCK, XLOCK)
        SELECT * FROM (DELETE t OUTPUT deleted.a) d
        SELECT * FROM sys.sql_logins
        EXEC sp_help t DELETE t
        EXEC dbo.sp_help
        DECLARE @t TABLE (a int) IF 1 = 1 DROP TABLE t
        DECLARE c CURSOR FOR SELECT 1
        SET IDENTITY_INSERT t ON INSERT t (a) VALUES (1)
        CREATE PROCEDURE p AS BEGIN BEGIN TRAN DELETE t COMMIT END";
    expect(&MsSql, Write, sql);
}

#[test]
fn mssql_refusals() {
    let sql = "SELECT 1 SHUTDOWN
        [xp_cmdshell] 'a'
        INSERT t EXEC master.dbo.xp_cmdshell 'a'
        EXEC sp_executesql N'EXEC xp_cmdshell ''a'''
        DECLARE @q varchar(99) = 'BULK INSERT t FROM ''a''' EXEC (@q)
        CREATE PROCEDURE p AS IF 1 = 1 EXEC xp_cmdshell 'a'
        SELECT * FROM OPENQUERY(s, 'a')
        SELECT * FROM s...t
        EXEC s.db.dbo.p
        EXECUTE AS LOGIN = 'sa'
        SET ROWCOUNT 1 DELETE t
        SET NOCOUNT ON";
    expect(&MsSql, Forbidden, sql);
}

#[test]
fn what_only_looks_like_a_hazard_is_a_read() {
    expect(&Sqlite, Read, "WITH edit(a) AS (SELECT 1), optimize (b) AS MATERIALIZED (SELECT 2) SELECT * FROM edit");
    expect(&Postgres, Forbidden, "SELECT * FROM t, dblink('a', 'b') AS (a int)");
    expect(&MySql, Read, "SELECT user, max_connections * 2 FROM mysql.user");
    expect(&MsSql, Read, "SELECT t.g.MakeValid().Reduce(1).STIsEmpty(), t.x.value('.', 'int') FROM t");
    expect(&MsSql, Write, "SELECT dbo.Reduce(1)\nSELECT other..Reduce(1)");
}

#[test]
fn a_show_that_reads_rows_locks_them() {
    expect(&MySql, Read, "SHOW TABLES WHERE lower(a) IN ('select')");
    for sql in ["SHOW TABLES WHERE (SELECT max(a) FROM t)", "SHOW STATUS WHERE 1 IN (TABLE t)", "SHOW STATUS WHERE f()"]
    {
        assert!(!MySql.analyze(sql).may_be_read(), "{sql}");
    }
}

#[test]
fn a_string_of_digits_ends_at_its_first_quote() {
    expect(&MySql, Write, r"SELECT x'''\'', f() -- '");
    expect(&MySql, Forbidden, r"SELECT b'1''\'', load_file(1) -- '");
}
