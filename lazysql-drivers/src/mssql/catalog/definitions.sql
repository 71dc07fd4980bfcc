SELECT asked.name, s.name,
  CASE
    WHEN RTRIM(o.type) IN ('V', 'SN') THEN 'view'
    WHEN o.type = 'ET' OR t.is_external = 1 THEN 'foreign'
    WHEN RTRIM(o.type) = 'U' THEN 'table'
    -- The server lets no function in T-SQL change a table.
    WHEN RTRIM(o.type) IN ('FN', 'IF', 'TF') THEN 'reading'
    ELSE 'volatile'
  END,
  CASE WHEN s.name IN (SCHEMA_NAME(), 'dbo') THEN 'yes' ELSE 'no' END,
  '',
  COALESCE(m.definition, N'SELECT * FROM ' + y.base_object_name)
FROM (VALUES {names}) AS asked (name)
JOIN {database}sys.objects o ON o.name = asked.name
JOIN {database}sys.schemas s ON s.schema_id = o.schema_id
LEFT JOIN {database}sys.tables t ON t.object_id = o.object_id
LEFT JOIN {database}sys.sql_modules m ON m.object_id = o.object_id
LEFT JOIN {database}sys.synonyms y ON y.object_id = o.object_id
WHERE RTRIM(o.type) IN ('U', 'ET', 'V', 'SN', 'FN', 'IF', 'TF', 'FS', 'FT', 'AF', 'P', 'PC', 'X')
