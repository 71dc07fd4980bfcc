SELECT o.object_id, f.parent_object_id, f.referenced_object_id, f.name,
  OBJECT_SCHEMA_NAME(f.parent_object_id), OBJECT_NAME(f.parent_object_id),
  COL_NAME(f.parent_object_id, k.parent_column_id),
  OBJECT_SCHEMA_NAME(f.referenced_object_id), OBJECT_NAME(f.referenced_object_id),
  COL_NAME(f.referenced_object_id, k.referenced_column_id),
  f.delete_referential_action, f.update_referential_action
FROM sys.foreign_keys f
JOIN sys.foreign_key_columns k ON k.constraint_object_id = f.object_id
JOIN sys.objects o ON o.object_id IN (f.parent_object_id, {referenced})
WHERE f.is_disabled = 0 AND {filter}
ORDER BY o.object_id, f.name, f.object_id, k.constraint_column_id;
