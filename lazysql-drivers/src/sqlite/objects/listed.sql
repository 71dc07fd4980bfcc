-- The tables and views, or the one called ?1. A virtual table has no root page.
SELECT name, type = 'view', type = 'table' AND rootpage = 0, sql FROM main.sqlite_schema
WHERE type IN ('table', 'view') AND iif(?1 IS NULL, name NOT LIKE 'sqlite\_%' ESCAPE '\', name = ?1 COLLATE NOCASE)
