-- MariaDB gives a default as SQL. MySQL gives a constant bare, and escapes the quotes in an expression.
SELECT 'column', table_schema, table_name, ordinal_position, JSON_OBJECT(
  'name', column_name, 'type', CONVERT(column_type USING utf8mb4), 'nullable', is_nullable = 'YES',
  'comment', NULLIF(CONVERT(column_comment USING utf8mb4), ''), 'collation', collation_name,
  'default', CASE
    WHEN @@version LIKE '%MariaDB%' OR column_default IS NULL THEN NULLIF(CONVERT(column_default USING utf8mb4), 'NULL')
    WHEN extra LIKE '%DEFAULT_GENERATED%' THEN REPLACE(CONVERT(column_default USING utf8mb4), '\\''', '''')
    WHEN numeric_precision IS NOT NULL OR data_type LIKE '%binary' THEN CONVERT(column_default USING utf8mb4)
    ELSE QUOTE(CONVERT(column_default USING utf8mb4)) END,
  'generated', IF(generation_expression <> '', JSON_OBJECT('stored', extra NOT LIKE '%VIRTUAL%', 'expression',
    REPLACE(CONVERT(generation_expression USING utf8mb4), IF(@@version LIKE '%MariaDB%', '', '\\'''), '''')), NULL),
  'identity', IF(extra LIKE '%auto_increment%', 'by_default', NULL), 'invisible', extra LIKE '%INVISIBLE%',
  'onUpdate', NULLIF(REGEXP_SUBSTR(extra, '(?<=on update )[^ ,]+'), ''))
FROM information_schema.columns WHERE table_schema {schema} AND table_name {name}
