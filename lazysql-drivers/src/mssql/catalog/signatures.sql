SELECT o.object_id, CONCAT('FOR ', y.base_object_name)
FROM sys.objects o
JOIN sys.synonyms y ON y.object_id = o.object_id
WHERE {filter}
UNION ALL
SELECT o.object_id, CONCAT(
  'AS ', TYPE_NAME(s.user_type_id),
  ' START WITH ', CAST(s.start_value AS nvarchar(40)), ' INCREMENT BY ', CAST(s.increment AS nvarchar(40)),
  ' MINVALUE ', CAST(s.minimum_value AS nvarchar(40)), ' MAXVALUE ', CAST(s.maximum_value AS nvarchar(40)),
  CASE WHEN s.is_cycling = 1 THEN ' CYCLE' ELSE '' END)
FROM sys.objects o
JOIN sys.sequences s ON s.object_id = o.object_id
WHERE {filter};
