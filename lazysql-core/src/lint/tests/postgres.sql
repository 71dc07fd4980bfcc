-- finds: +lock_timeout
CREATE TABLE "Orders" (id bigint GENERATED ALWAYS AS IDENTITY, tags int[] DEFAULT ARRAY[1, 2], user_id bigint REFERENCES users);
CREATE INDEX ON public."Orders" (user_id);
ALTER TABLE ONLY "Orders" ADD PRIMARY KEY (id), ADD token uuid NOT NULL DEFAULT gen_random_uuid(), ALTER id TYPE numeric;
UPDATE "Orders" SET user_id = 1;
-- finds: blocking_index blocking_index
CREATE TABLE a.orders (id bigint); CREATE INDEX ON b.orders (id);
CREATE TABLE "Users" (id bigint); CREATE INDEX ON Users (id);
-- finds: no_where
CREATE TABLE IF NOT EXISTS t (id bigint); CREATE INDEX ON t (id); DELETE FROM t;
-- finds:
ALTER TABLE t ADD a boolean NOT NULL DEFAULT false, ADD b timestamptz DEFAULT CURRENT_TIMESTAMP, ADD c jsonb DEFAULT '{}'::jsonb,
  ADD d timestamp(3) with time zone DEFAULT (now() AT TIME ZONE 'utc'), ADD e varchar(3) DEFAULT ''::character varying(3);
-- finds: version=10 volatile_default
ALTER TABLE t ADD a boolean DEFAULT false, ADD b text DEFAULT NULL;
-- finds: volatile_default
CREATE FUNCTION fixed() RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT 1';
ALTER TABLE t ADD a int DEFAULT fixed(), ADD b int DEFAULT other();
-- finds: +lock_timeout lock_timeout
SET lock_timeout = '0s'; ALTER TABLE t ADD a int; ALTER TABLE u ADD a int;
-- finds: +lock_timeout lock_timeout
BEGIN; SET LOCAL lock_timeout TO '2s'; ALTER TABLE t ADD a int; COMMIT; ALTER TABLE u ADD a int;
-- finds: +lock_timeout
CREATE INDEX CONCURRENTLY i ON t (a); ALTER TABLE t VALIDATE CONSTRAINT c; DROP INDEX CONCURRENTLY j;
-- finds:
ALTER TABLE t ADD CONSTRAINT c CHECK (a IS NOT NULL) NOT VALID;
-- In a later file:
ALTER TABLE t VALIDATE CONSTRAINT c; ALTER TABLE t ALTER a SET NOT NULL; ALTER TABLE t DROP CONSTRAINT c;
-- finds: set_not_null
ALTER TABLE t ADD CONSTRAINT c CHECK (a IS NOT NULL) NOT VALID; ALTER TABLE t ALTER a SET NOT NULL;
-- finds: narrowed_type type_change
CREATE TABLE t (a bigint, b varchar(10));
-- In a later file:
ALTER TABLE t ALTER a TYPE integer, ALTER b TYPE text;
-- finds: transaction fails_in_transaction
CREATE INDEX CONCURRENTLY i ON t (a);
-- finds: transaction
-- no-transaction
CREATE INDEX CONCURRENTLY i ON t (a);
-- finds: fails_in_transaction
-- +goose Up
CREATE INDEX CONCURRENTLY i ON t (a);
-- finds:
-- +goose NO TRANSACTION
-- +goose Up
CREATE INDEX CONCURRENTLY i ON t (a);
-- +goose Down
DROP INDEX CONCURRENTLY i;
-- finds: fails_in_transaction
-- migrate:up transaction:false
CREATE INDEX CONCURRENTLY i ON t (a);
-- migrate:down
DROP INDEX CONCURRENTLY i;
-- finds: +lock_timeout drop_object
-- +goose Up
-- +goose StatementBegin
DROP VIEW v
-- +goose StatementEnd
-- +goose Down
CREATE VIEW v AS SELECT 1; DROP TABLE t CASCADE; ALTER TABLE u DROP COLUMN a; DROP INDEX i;
-- finds: nested_transaction
-- migrate:up
BEGIN; INSERT INTO t VALUES (1); COMMIT;
-- finds: drop
\set ON_ERROR_STOP on
\echo it's here
COPY t (a, b) FROM stdin;
1	it's; DROP TABLE x;
\.
\copy t from stdin
2	(
\.
SELECT 1 AS a \gset
CREATE TABLE ${schema}.t_${n} (a int DEFAULT ${zero}, b :type DEFAULT :'b');
CREATE INDEX ON ${schema}.t_${n} (a);
DROP TABLE :name;
-- finds: not_understood
COPY t FROM stdin;
DROP TABLE t;
-- finds: blocking_index drop
DO $x$ BEGIN
  IF NOT EXISTS (SELECT 1) THEN CREATE INDEX i ON t (a); END IF;
  -- lazysql-ignore no_where
  DELETE FROM t;
  EXECUTE 'DROP TABLE u';
EXCEPTION WHEN others THEN NULL; END $x$;
-- finds:
CREATE FUNCTION f() RETURNS trigger AS $$ BEGIN DELETE FROM t; NEW.a = NULL; END $$ LANGUAGE plpgsql;
CREATE RULE r AS ON INSERT TO t DO ALSO (NOTIFY a; NOTIFY b);
CREATE PROCEDURE p() BEGIN ATOMIC DELETE FROM t; END;
-- finds: not_understood drop not_understood truncate not_understood no_where
CREATE TABLE a (id int;
DROP TABLE b;
ALTR TABLE c ADD d int;
TRUNCATE e;
CREATE FUNCTION f() RETURNS int) AS 'x';
DELETE FROM g;
-- finds: not_understood drop
INSERT INTO t VALUES ('a);
DROP TABLE b;
INSERT INTO t VALUES ('b');
-- finds: not_understood drop
CREATE TABLE a (id int)
DROP TABLE b;
-- finds: not_understood not_understood not_understood not_understood not_understood not_understood
CREATE TABLE a (id int name text);
CREATE TABLE b (id int,);
CREATE TABEL c (id int);
ALTER TABLE d DORP COLUMN e;
UPDATE f WHERE id = 1;
DELETE FROM g WHERE;
-- finds: drop no_where
-- lazysql-ignore drop: unused since May
DROP TABLE a;
DROP TABLE b;
DELETE FROM c; -- lazysql-ignore no-where, drop
DELETE FROM d;
TRUNCATE e;
/* lazysql-ignore-file truncate */
-- finds: drop bad_ignore drop
SELECT '-- lazysql-ignore-file drop';
DROP TABLE a;
-- lazysql-ignore
DROP TABLE b;
-- finds: unbatched_backfill
ALTER TABLE t ADD b bigint; UPDATE t SET b = a; ALTER TABLE t DROP a; ALTER TABLE t RENAME b TO a;
-- finds: drop_column
ALTER TABLE t DROP a; ALTER TABLE t ADD a int;
-- finds: null_comparison null_comparison
UPDATE t SET a = NULL, b = CASE c WHEN NULL THEN 1 END WHERE lower(d) = NULL AND e IS NULL;
INSERT INTO t VALUES (1) ON CONFLICT (a) DO UPDATE SET b = NULL;
-- finds: drop_default drop_default
ALTER TABLE t ALTER a DROP IDENTITY, ALTER COLUMN b SET GENERATED ALWAYS, ALTER c SET GENERATED BY DEFAULT;
