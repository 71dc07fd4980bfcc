-- A table of the connection's database whose engine can't roll back. With no database, any but the server's own.
SELECT CONCAT(t.table_schema, '.', t.table_name)
FROM information_schema.tables AS t
JOIN information_schema.engines AS e ON e.engine = t.engine
WHERE e.transactions = 'NO'
  AND t.table_schema NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')
  AND (t.table_schema = DATABASE() OR DATABASE() IS NULL)
LIMIT 1
