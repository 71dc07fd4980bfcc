-- Each table and view in the serde form of `catalog::Object`. $1 is a schema and $2 a name; NULL matches any.
WITH relations AS (
  SELECT table_oid, schema_name, table_name, 'table' AS kind, comment, estimated_size, sql FROM duckdb_tables()
  UNION ALL
  SELECT view_oid, schema_name, view_name, 'view', comment, NULL, sql FROM duckdb_views() WHERE NOT internal
), fields AS (
  SELECT table_oid, list(json_object(
    'name', column_name, 'type', data_type, 'nullable', is_nullable, 'comment', comment,
    'default', CASE WHEN NOT is_generated THEN column_default END,
    'generated', CASE WHEN is_generated THEN json_object('expression', generation_expression) END,
    'identity', CASE WHEN column_default LIKE 'nextval(%' THEN 'by_default' END
  ) ORDER BY column_index) AS fields
  FROM duckdb_columns() WHERE NOT internal GROUP BY table_oid
), keys AS (
  SELECT table_oid,
    list(json_object(
      'name', constraint_name, 'unique', true, 'primary', constraint_type = 'PRIMARY KEY',
      'parts', [json_object('column', part) FOR part IN constraint_column_names]
    )) FILTER (constraint_type IN ('PRIMARY KEY', 'UNIQUE')) AS unique_keys,
    list(json_object(
      'name', constraint_name, 'columns', constraint_column_names, 'targetColumns', referenced_column_names,
      'table', json_object('schema', schema_name, 'name', table_name),
      'target', json_object('schema', schema_name, 'name', referenced_table)
    )) FILTER (constraint_type = 'FOREIGN KEY') AS foreign_keys
  FROM duckdb_constraints() GROUP BY table_oid
)
SELECT json_object(
  'schema', schema_name, 'name', table_name, 'kind', kind, 'needsSchema', schema_name <> 'main', 'comment', comment,
  'rows', estimated_size, 'definition', CASE WHEN $2 IS NOT NULL THEN sql END, 'columns', coalesce(fields, []),
  'indexes', coalesce(unique_keys, []), 'foreignKeys', coalesce(foreign_keys, [])
) AS object
FROM relations LEFT JOIN fields USING (table_oid) LEFT JOIN keys USING (table_oid)
WHERE coalesce(lower(schema_name) = lower($1), true) AND coalesce(lower(table_name) = lower($2), true)
ORDER BY schema_name, table_name
