SELECT DISTINCT LOWER(REPLACE(o.type_desc, '_', ' ')) + ' ' + o.name
FROM sys.sql_expression_dependencies d JOIN sys.objects o ON o.object_id = d.referencing_id
WHERE d.referenced_id = OBJECT_ID({name}) AND o.type IN ('V', 'P', 'FN', 'IF', 'TF')
