SELECT 'view ' || name FROM sqlite_schema
WHERE type = 'view' AND name <> {name} AND lower(sql) || ' ' GLOB {pattern}
ORDER BY 1
