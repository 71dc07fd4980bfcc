SELECT i.object_id, i.name, i.is_primary_key, i.is_unique, i.filter_definition, i.type_desc, i.is_disabled,
  c.name, k.is_descending_key, k.is_included_column, k.key_ordinal
FROM sys.objects o
JOIN sys.indexes i ON i.object_id = o.object_id
JOIN sys.index_columns k ON k.object_id = i.object_id AND k.index_id = i.index_id
JOIN sys.columns c ON c.object_id = k.object_id AND c.column_id = k.column_id
WHERE i.type > 0 AND i.is_hypothetical = 0 AND {filter}
ORDER BY i.object_id, i.is_primary_key DESC, i.name, k.key_ordinal, k.index_column_id;
