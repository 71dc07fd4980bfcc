SELECT 'column', 'r' || r.oid::pg_catalog.text, a.attnum, pg_catalog.json_build_object(
  'name', a.attname, 'type', pg_catalog.format_type(a.atttypid, a.atttypmod), 'nullable', NOT a.attnotnull,
  'comment', d.description)
FROM relation r
JOIN pg_catalog.pg_attribute a ON a.attrelid = r.oid AND a.attnum > 0 AND NOT a.attisdropped
LEFT JOIN pg_catalog.pg_description d ON d.objoid = a.attrelid AND d.objsubid = a.attnum
  AND d.classoid = 'pg_catalog.pg_class'::pg_catalog.regclass::pg_catalog.oid
WHERE r.relkind <> 'S'
