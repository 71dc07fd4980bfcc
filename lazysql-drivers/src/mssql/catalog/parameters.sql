SELECT p.object_id, p.name, TYPE_NAME(p.user_type_id), p.max_length, p.precision, p.scale, p.is_output, p.parameter_id
FROM sys.objects o
JOIN sys.all_parameters p ON p.object_id = o.object_id
WHERE {filter}
ORDER BY p.object_id, p.parameter_id;
