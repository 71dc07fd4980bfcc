SELECT 'index', 'r' || r.oid::pg_catalog.text, a.attnum, pg_catalog.json_build_object(
  'name', c.relname, 'primary', i.indisprimary, 'unique', i.indisunique, 'invalid', NOT i.indisvalid,
  'predicate', pg_catalog.pg_get_expr(i.indpred, i.indrelid, true),
  'method', (SELECT m.amname FROM pg_catalog.pg_am m WHERE m.oid = c.relam AND m.amname <> 'btree'),
  CASE WHEN a.attnum <= i.indnkeyatts THEN 'parts' ELSE 'included' END,
  pg_catalog.json_build_array(CASE
    WHEN a.attnum > i.indnkeyatts THEN pg_catalog.to_json(a.name)
    ELSE pg_catalog.json_build_object(
      'column', a.name, 'descending', i.indoption[a.attnum - 1]::pg_catalog.int4 & 1 = 1,
      'expression', CASE WHEN a.name IS NULL THEN pg_catalog.pg_get_indexdef(c.oid, a.attnum, true) END) END))
FROM relation r
JOIN pg_catalog.pg_index i ON i.indrelid = r.oid
JOIN pg_catalog.pg_class c ON c.oid = i.indexrelid
CROSS JOIN LATERAL (
  SELECT n AS attnum,
         (SELECT attname FROM pg_catalog.pg_attribute WHERE attrelid = r.oid AND attnum = i.indkey[n - 1]) AS name
  FROM pg_catalog.generate_series(1, i.indnatts::pg_catalog.int4) n
  -- Or the name would be looked up again at each use.
  OFFSET 0
) a
