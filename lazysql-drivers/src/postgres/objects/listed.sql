-- What the login can use in the schema $1, or in every schema but the system's if that is empty.
WITH space AS (
  SELECT n.oid, n.nspname FROM pg_catalog.pg_namespace n
  WHERE CASE WHEN $1::pg_catalog.text = '' THEN n.nspname !~ '^(pg_|information_schema$)' ELSE n.nspname = $1 END
    AND pg_catalog.has_schema_privilege(n.oid, 'USAGE')
),
-- The parts of extensions, and the sequences and functions that belong to a column or a type.
owned AS (
  SELECT d.objid FROM pg_catalog.pg_depend d
  WHERE d.deptype = 'e'
     OR d.deptype = 'i' AND d.classid = 'pg_catalog.pg_proc'::pg_catalog.regclass::pg_catalog.oid
  UNION ALL
  SELECT d.objid FROM pg_catalog.pg_depend d JOIN pg_catalog.pg_sequence s ON s.seqrelid = d.objid
  WHERE d.deptype IN ('a', 'i')
),
relation AS (
  SELECT c.oid, c.relname, c.relkind, c.reltuples, c.relrowsecurity, s.nspname
  FROM pg_catalog.pg_class c JOIN space s ON s.oid = c.relnamespace
  WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm', 'S', 'c') AND NOT c.relispartition
    AND c.oid NOT IN (SELECT objid FROM owned) AND c.reltype NOT IN (SELECT objid FROM owned)
    AND (c.relkind IN ('S', 'c') OR pg_catalog.has_any_column_privilege(c.oid, 'SELECT, INSERT, UPDATE'))
),
routine AS (
  SELECT p.oid, p.proname, p.prokind, s.nspname
  FROM pg_catalog.pg_proc p JOIN space s ON s.oid = p.pronamespace
  WHERE p.oid NOT IN (SELECT objid FROM owned)
),
custom_type AS (
  SELECT t.oid, t.typname, t.typtype, t.typbasetype, t.typtypmod, t.typnotnull, t.typdefault, s.nspname
  FROM pg_catalog.pg_type t JOIN space s ON s.oid = t.typnamespace
  WHERE t.typtype IN ('e', 'd', 'r') AND t.oid NOT IN (SELECT objid FROM owned)
)
