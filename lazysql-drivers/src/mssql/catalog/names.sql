SELECT o.object_id, SCHEMA_NAME(o.schema_id), o.name, RTRIM(o.type),
  CASE WHEN o.schema_id = SCHEMA_ID() OR o.object_id = OBJECT_ID(QUOTENAME(o.name)) THEN 0 ELSE 1 END
FROM sys.objects o
WHERE RTRIM(o.type) IN ('U', 'ET', 'V', 'SN', 'SO', 'FN', 'IF', 'TF', 'FS', 'FT', 'AF', 'P', 'PC') AND {filter};
