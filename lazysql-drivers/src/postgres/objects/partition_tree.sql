SELECT 'object', 'r' || r.oid::pg_catalog.text, 0, (
  WITH RECURSIVE tree(oid) AS (
    SELECT r.oid UNION ALL SELECT i.inhrelid FROM tree JOIN pg_catalog.pg_inherits i ON i.inhparent = tree.oid
  ),
  -- The users' functions, operators and types in each table's checks, indexes and generated columns.
  used(oid, class, object) AS (
    SELECT tree.oid, d.refclassid, d.refobjid FROM tree CROSS JOIN LATERAL (
      SELECT k.tableoid, k.oid FROM pg_catalog.pg_constraint k WHERE k.conrelid = tree.oid AND k.contype = 'c'
      UNION ALL SELECT a.tableoid, a.oid FROM pg_catalog.pg_attrdef a WHERE a.adrelid = tree.oid
      UNION ALL SELECT 'pg_catalog.pg_class'::pg_catalog.regclass::pg_catalog.oid, x.indexrelid
      FROM pg_catalog.pg_index x WHERE x.indrelid = tree.oid
    ) part(class, oid)
    JOIN pg_catalog.pg_depend d ON d.classid = part.class AND d.objid = part.oid AND d.refclassid IN (
      'pg_catalog.pg_proc'::pg_catalog.regclass, 'pg_catalog.pg_operator'::pg_catalog.regclass,
      'pg_catalog.pg_type'::pg_catalog.regclass)
  )
  SELECT pg_catalog.json_build_object('partitionTree', pg_catalog.json_agg(pg_catalog.json_build_object(
    'name', pg_catalog.json_build_object('schema', n.nspname, 'name', c.relname),
    'hasOwnCalls', c.oid IN (
      SELECT oid FROM used WHERE (class, object) NOT IN (SELECT class, object FROM used WHERE oid = r.oid)),
    'hasOwnEffects', c.oid IN (SELECT confrelid FROM pg_catalog.pg_constraint WHERE contype = 'f' AND conparentid = 0)
      OR EXISTS (
        SELECT FROM pg_catalog.pg_trigger t WHERE t.tgrelid = c.oid AND (NOT t.tgisinternal OR t.tgconstraint = 0)
        AND t.tgenabled NOT IN ('D', 'R') AND NOT EXISTS (
          SELECT FROM pg_catalog.pg_trigger o WHERE o.tgrelid = r.oid AND o.tgenabled NOT IN ('D', 'R')
          AND (o.tgname, o.tgfoid, o.tgtype) = (t.tgname, t.tgfoid, t.tgtype)))
  ) ORDER BY c.oid))
  FROM tree JOIN pg_catalog.pg_class c ON c.oid = tree.oid JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
  WHERE c.oid <> r.oid
)
FROM relation r WHERE r.relkind = 'p'
