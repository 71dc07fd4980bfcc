SELECT COALESCE(tt.type_table_object_id, 0), SCHEMA_NAME(t.schema_id), t.name,
  CASE WHEN SCHEMA_NAME(t.schema_id) IN (SCHEMA_NAME(), 'dbo') THEN 0 ELSE 1 END,
  TYPE_NAME(t.system_type_id), t.max_length, t.precision, t.scale, CAST(p.value AS nvarchar(4000))
FROM sys.types t
LEFT JOIN sys.table_types tt ON tt.user_type_id = t.user_type_id
LEFT JOIN sys.extended_properties p ON p.class = 6 AND p.major_id = t.user_type_id AND p.name = 'MS_Description'
WHERE t.is_user_defined = 1 AND {type_filter};
