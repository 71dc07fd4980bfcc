SELECT p.major_id, c.name, CAST(p.value AS nvarchar(4000))
FROM sys.extended_properties p
JOIN sys.objects o ON o.object_id = p.major_id
LEFT JOIN sys.columns c ON c.object_id = p.major_id AND c.column_id = p.minor_id
WHERE p.class = 1 AND p.name = 'MS_Description' AND {filter};
