-- `{part}` is the part, and `{end}` the end of the key at which the relation stands. A partitioned table's key is copied
-- for each partition at either end; only the copies made for this relation are its own.
SELECT '{part}', 'r' || r.oid::pg_catalog.text, n, pg_catalog.json_build_object(
  'name', k.conname, 'deferred', k.condeferred,
  'table', pg_catalog.json_build_object('schema', near[1], 'name', near[2]),
  'columns', pg_catalog.json_build_array(near[3]),
  'target', pg_catalog.json_build_object('schema', far[1], 'name', far[2]),
  'targetColumns', pg_catalog.json_build_array(far[3]),
  'onDelete', CASE k.confdeltype WHEN 'r' THEN 'restrict' WHEN 'c' THEN 'cascade' WHEN 'n' THEN 'set_null'
                                 WHEN 'd' THEN 'set_default' ELSE 'no_action' END,
  'onUpdate', CASE k.confupdtype WHEN 'r' THEN 'restrict' WHEN 'c' THEN 'cascade' WHEN 'n' THEN 'set_null'
                                 WHEN 'd' THEN 'set_default' ELSE 'no_action' END)
FROM relation r
JOIN pg_catalog.pg_constraint k ON k.{end} = r.oid AND k.contype = 'f',
pg_catalog.generate_series(1, pg_catalog.cardinality(k.conkey)) n,
pg_catalog.pg_identify_object_as_address('pg_catalog.pg_class'::pg_catalog.regclass, k.conrelid, k.conkey[n]) a(_, near),
pg_catalog.pg_identify_object_as_address('pg_catalog.pg_class'::pg_catalog.regclass, k.confrelid, k.confkey[n]) b(_, far)
WHERE (k.conparentid = 0 OR k.{end} <> (SELECT p.{end} FROM pg_catalog.pg_constraint p WHERE p.oid = k.conparentid))
