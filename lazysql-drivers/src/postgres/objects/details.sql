SELECT 'check', 'r' || r.oid::pg_catalog.text, 0,
  pg_catalog.json_build_object('name', k.conname, 'definition', pg_catalog.pg_get_constraintdef(k.oid, true))
FROM relation r JOIN pg_catalog.pg_constraint k ON k.conrelid = r.oid AND k.contype IN ('c', 'x')
UNION ALL
SELECT 'trigger', 'r' || r.oid::pg_catalog.text, 0, pg_catalog.json_build_object(
  'name', t.tgname, 'perStatement', t.tgtype::pg_catalog.int4 & 1 = 0, 'disabled', t.tgenabled IN ('D', 'R'),
  'timing', CASE t.tgtype::pg_catalog.int4 & 66 WHEN 2 THEN 'before' WHEN 64 THEN 'instead_of' ELSE 'after' END,
  'events', pg_catalog.array_remove(ARRAY[
    CASE WHEN t.tgtype::pg_catalog.int4 & 4 > 0 THEN 'insert' END,
    CASE WHEN t.tgtype::pg_catalog.int4 & 16 > 0 THEN 'update' END,
    CASE WHEN t.tgtype::pg_catalog.int4 & 8 > 0 THEN 'delete' END,
    CASE WHEN t.tgtype::pg_catalog.int4 & 32 > 0 THEN 'truncate' END], NULL),
  'body', (SELECT p.prosrc FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_language l ON l.oid = p.prolang
           WHERE p.oid = t.tgfoid AND l.lanname = 'plpgsql'),
  'action', pg_catalog.substring(pg_catalog.pg_get_triggerdef(t.oid, true), ' FOR EACH (?:ROW|STATEMENT) (.*)'))
FROM relation r JOIN pg_catalog.pg_trigger t ON t.tgrelid = r.oid
-- Before version 15 a partition's copy of a trigger counts as internal.
WHERE NOT t.tgisinternal OR t.tgconstraint = 0
UNION ALL
SELECT 'trigger', 'r' || r.oid::pg_catalog.text, 0, pg_catalog.json_build_object(
  'name', w.rulename, 'perStatement', true, 'disabled', w.ev_enabled IN ('D', 'R'),
  'timing', CASE WHEN w.is_instead THEN 'instead_of' WHEN w.ev_type = '3' THEN 'after' ELSE 'before' END,
  'events', ARRAY[CASE w.ev_type WHEN '2' THEN 'update' WHEN '3' THEN 'insert' ELSE 'delete' END],
  'action', pg_catalog.pg_get_ruledef(w.oid, true))
FROM relation r JOIN pg_catalog.pg_rewrite w ON w.ev_class = r.oid AND w.ev_type <> '1'
UNION ALL
SELECT 'object', 'r' || r.oid::pg_catalog.text, i.inhseqno, pg_catalog.json_build_object(
  CASE WHEN i.inhrelid = r.oid THEN 'parents' ELSE 'heirs' END,
  pg_catalog.json_build_array(pg_catalog.json_build_object('schema', other[1], 'name', other[2])))
FROM relation r
JOIN pg_catalog.pg_inherits i ON i.inhrelid = r.oid OR i.inhparent = r.oid AND r.relkind <> 'p',
pg_catalog.pg_identify_object_as_address('pg_catalog.pg_class'::pg_catalog.regclass,
  CASE WHEN i.inhrelid = r.oid THEN i.inhparent ELSE i.inhrelid END, 0) a(_, other)
