-- finds:
.bail on
.read it's.sql
CREATE TABLE t (a, b UNSIGNED BIG INT, key TEXT, "index" NOT NULL, PRIMARY KEY (a)) WITHOUT ROWID;
CREATE VIRTUAL TABLE f USING fts5(body, tokenize = 'porter');
CREATE TRIGGER g AFTER INSERT ON t BEGIN DELETE FROM u; UPDATE v SET a = 1; END;
ALTER TABLE u ADD COLUMN c TEXT; UPDATE u SET c = 'x'; CREATE INDEX i ON u (c);
-- finds:
-- RedefineTables
PRAGMA defer_foreign_keys=ON;
PRAGMA foreign_keys=OFF;
CREATE TABLE "new_User" ("id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT);
INSERT INTO "new_User" ("id") SELECT "id" FROM "User";
DROP TABLE "User";
ALTER TABLE "new_User" RENAME TO "User";
PRAGMA foreign_keys=ON;
-- finds: drop
CREATE TABLE new_t (id); DROP TABLE t; ALTER TABLE new_t RENAME TO t;
-- finds: pragma_in_transaction rebuild_with_foreign_keys
-- +goose Up
PRAGMA foreign_keys = OFF;
CREATE TABLE new_t (id); INSERT INTO new_t SELECT id FROM t; DROP TABLE t; ALTER TABLE new_t RENAME TO t;
-- finds: rebuild_with_foreign_keys
CREATE TABLE t (id PRIMARY KEY); CREATE TABLE u (id REFERENCES t ON DELETE CASCADE);
-- In a later file:
CREATE TABLE new_u (id); INSERT INTO new_u SELECT id FROM u; DROP TABLE u; ALTER TABLE new_u RENAME TO u;
CREATE TABLE new_t (id); INSERT INTO new_t SELECT id FROM t; DROP TABLE t; ALTER TABLE new_t RENAME TO t;
-- finds: version=3.31 drop_column unsupported_alter
ALTER TABLE t DROP COLUMN a;
-- finds: unsupported_alter unsupported_alter
ALTER TABLE t ADD a, ADD b; ALTER TABLE t ADD COLUMN IF NOT EXISTS c;
-- finds:
ALTER TABLE t RENAME a TO old; ALTER TABLE t ADD a NOT NULL DEFAULT 0; UPDATE t SET a = 1 WHERE old = 'y'; ALTER TABLE t DROP old;
