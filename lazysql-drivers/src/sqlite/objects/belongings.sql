-- The indexes and triggers of the table ?1, and the tables that may refer to it.
SELECT type, name, sql FROM main.sqlite_schema
WHERE iif(type = 'table', sql LIKE '%references%', type <> 'view' AND tbl_name = ?1 COLLATE NOCASE AND sql IS NOT NULL)
ORDER BY type, name
