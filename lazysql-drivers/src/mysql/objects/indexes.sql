SELECT 'index', table_schema, table_name, seq_in_index, JSON_OBJECT(
  'name', index_name, 'primary', index_name = 'PRIMARY', 'unique', non_unique = 0,
  'method', NULLIF(LOWER(index_type), 'btree'),
  'parts', JSON_ARRAY(JSON_OBJECT('column', column_name, 'descending', `collation` <=> 'D',
    'prefix', IF(index_type = 'SPATIAL', NULL, sub_part) /*!80013 , 'expression', CONVERT(expression USING utf8mb4) */)))
FROM information_schema.statistics WHERE table_schema {schema} AND table_name {name}
