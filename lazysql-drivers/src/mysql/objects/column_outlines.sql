SELECT 'column', table_schema, table_name, ordinal_position, JSON_OBJECT(
  'name', column_name, 'type', CONVERT(column_type USING utf8mb4), 'nullable', is_nullable = 'YES',
  'comment', NULLIF(CONVERT(column_comment USING utf8mb4), ''))
FROM information_schema.columns WHERE table_schema {schema} AND table_name {name}
