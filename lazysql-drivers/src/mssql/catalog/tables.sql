SELECT o.object_id, t.is_external, t.is_memory_optimized, SUM(p.rows), COUNT(p.object_id)
FROM sys.objects o
JOIN sys.tables t ON t.object_id = o.object_id
LEFT JOIN sys.partitions p ON p.object_id = o.object_id AND p.index_id IN (0, 1)
WHERE {filter}
GROUP BY o.object_id, t.is_external, t.is_memory_optimized;
