SELECT 'object', 'r' || r.oid::pg_catalog.text, 0, pg_catalog.json_build_object('signature', pg_catalog.format(
  'AS %s INCREMENT %s MINVALUE %s MAXVALUE %s START %s%s', pg_catalog.format_type(s.seqtypid, NULL), s.seqincrement,
  s.seqmin, s.seqmax, s.seqstart, CASE WHEN s.seqcycle THEN ' CYCLE' END))
FROM relation r JOIN pg_catalog.pg_sequence s ON s.seqrelid = r.oid
UNION ALL
SELECT 'object', 'p' || p.oid::pg_catalog.text, 0, pg_catalog.json_build_object(
  'schema', p.nspname, 'name', p.proname, 'needsSchema', NOT pg_catalog.pg_function_is_visible(p.oid),
  'kind', CASE p.prokind WHEN 'p' THEN 'procedure' ELSE 'function' END,
  'comment', pg_catalog.obj_description(p.oid, 'pg_proc'),
  'signature', '(' || pg_catalog.pg_get_function_arguments(p.oid) || ')'
    || COALESCE(' RETURNS ' || pg_catalog.pg_get_function_result(p.oid), ''))
FROM routine p
UNION ALL
SELECT 'object', 't' || t.oid::pg_catalog.text, 0, pg_catalog.json_build_object(
  'schema', t.nspname, 'name', t.typname, 'needsSchema', NOT pg_catalog.pg_type_is_visible(t.oid), 'kind', 'type',
  'comment', pg_catalog.obj_description(t.oid, 'pg_type'),
  'labels', ARRAY(SELECT e.enumlabel FROM pg_catalog.pg_enum e WHERE e.enumtypid = t.oid ORDER BY e.enumsortorder),
  'signature', CASE t.typtype
    WHEN 'd' THEN pg_catalog.concat_ws(' ', 'AS', pg_catalog.format_type(t.typbasetype, t.typtypmod),
      'DEFAULT ' || t.typdefault, CASE WHEN t.typnotnull THEN 'NOT NULL' END,
      (SELECT pg_catalog.string_agg(pg_catalog.pg_get_constraintdef(k.oid, true), ' ' ORDER BY k.conname)
       FROM pg_catalog.pg_constraint k WHERE k.contypid = t.oid AND k.contype = 'c'))
    WHEN 'r' THEN (SELECT 'AS RANGE (SUBTYPE = ' || pg_catalog.format_type(g.rngsubtype, NULL) || ')'
                   FROM pg_catalog.pg_range g WHERE g.rngtypid = t.oid) END)
FROM custom_type t
