-- What could hide a call behind some names: name, schema, kind, visible, takes, body.
-- The server's own views are left out, but not the tables that hold its passwords.
SELECT CAST(table_name AS BINARY), CAST(table_schema AS BINARY),
       CASE WHEN table_schema = 'mysql' AND engine IS NULL THEN 'table'
            WHEN upper(engine) IN ('FEDERATED', 'CONNECT', 'SPIDER', 'SPHINX') THEN 'foreign'
            WHEN table_schema = 'mysql' THEN 'table'
            ELSE 'no_rollback' END,
       IF(table_schema = DATABASE(), 'yes', ''), '', CAST('' AS BINARY)
FROM information_schema.tables
WHERE table_name IN ({names}) AND table_schema NOT IN ('information_schema', 'performance_schema')
  AND (table_schema = 'mysql' OR upper(engine) NOT IN ('INNODB', 'ROCKSDB', 'TOKUDB', 'NDBCLUSTER'))
UNION ALL
SELECT CAST(table_name AS BINARY), CAST(table_schema AS BINARY), 'view',
       IF(table_schema = DATABASE(), 'yes', ''), '', CAST(view_definition AS BINARY)
FROM information_schema.views
WHERE table_name IN ({names}) AND table_schema NOT IN ('information_schema', 'mysql')
UNION ALL
SELECT CAST(routine_name AS BINARY), CAST(routine_schema AS BINARY),
       IF(routine_type = 'FUNCTION' AND routine_body = 'SQL'
          AND (sql_data_access IN ('NO SQL', 'READS SQL DATA') OR routine_schema = 'sys'), 'reading', 'volatile'),
       IF(routine_schema = DATABASE(), 'yes', ''), '', CAST(routine_definition AS BINARY)
FROM information_schema.routines
WHERE routine_name IN ({names})
