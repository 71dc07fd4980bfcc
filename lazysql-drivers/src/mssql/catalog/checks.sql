SELECT o.object_id, k.name, k.definition
FROM sys.objects o
JOIN sys.check_constraints k ON k.parent_object_id = o.object_id
WHERE {filter}
ORDER BY k.name;
