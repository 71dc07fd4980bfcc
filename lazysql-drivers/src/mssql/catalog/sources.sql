SELECT o.object_id, m.definition, CAST(i.seed_value AS nvarchar(40)),
  CAST(i.increment_value AS nvarchar(40))
FROM sys.objects o
LEFT JOIN sys.all_sql_modules m ON m.object_id = o.object_id
LEFT JOIN sys.identity_columns i ON i.object_id = o.object_id
WHERE {filter};
