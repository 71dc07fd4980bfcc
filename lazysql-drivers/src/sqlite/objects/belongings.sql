-- The indexes and triggers of the table ?1, and every table, since any may refer to it.
SELECT type, name, sql, type <> 'table' FROM main.sqlite_schema
WHERE type = 'table' OR type <> 'view' AND tbl_name = ?1 COLLATE NOCASE AND sql IS NOT NULL
