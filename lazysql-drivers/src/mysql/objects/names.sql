SELECT 'object', table_schema, table_name, 0, JSON_OBJECT(
  'schema', table_schema, 'name', table_name, 'needsSchema', NOT (BINARY table_schema <=> BINARY DATABASE()),
  'kind', CASE WHEN table_type LIKE '%VIEW' THEN 'view' WHEN table_type = 'SEQUENCE' THEN 'sequence' ELSE 'table' END,
  'comment', IF(table_type LIKE '%VIEW', NULL, NULLIF(table_comment, '')))
FROM information_schema.tables WHERE table_schema {schema}
