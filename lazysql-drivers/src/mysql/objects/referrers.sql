-- The tables that refer to one. MariaDB opens every table that the login can see.
SELECT DISTINCT 'referrer', table_schema, table_name FROM information_schema.key_column_usage
WHERE referenced_table_schema {schema} AND referenced_table_name {name}
  AND table_schema NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')
