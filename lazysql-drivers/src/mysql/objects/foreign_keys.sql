SELECT 'foreign_key', table_schema, table_name, ordinal_position, JSON_OBJECT(
  'name', constraint_name, 'onDelete', 'unknown', 'onUpdate', 'unknown',
  'table', JSON_OBJECT('schema', table_schema, 'name', table_name), 'columns', JSON_ARRAY(column_name),
  'target', JSON_OBJECT('schema', referenced_table_schema, 'name', referenced_table_name),
  'targetColumns', JSON_ARRAY(referenced_column_name))
FROM information_schema.key_column_usage
WHERE table_schema {schema} AND table_name {name} AND referenced_table_name IS NOT NULL
