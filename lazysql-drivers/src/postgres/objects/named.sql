-- Everything called $2 in the schema $1, or on the search path if that is empty.
WITH relation AS (
  SELECT c.oid, c.relname, c.relkind, c.reltuples, c.relrowsecurity, n.nspname
  FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
  WHERE c.relname = $2::pg_catalog.name AND c.relkind IN ('r', 'p', 'f', 'v', 'm', 'S', 'c')
    AND CASE WHEN $1::pg_catalog.text = '' THEN pg_catalog.pg_table_is_visible(c.oid) ELSE n.nspname = $1 END
),
routine AS (
  SELECT p.oid, p.proname, p.prokind, n.nspname
  FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_namespace n ON n.oid = p.pronamespace
  WHERE p.proname = $2 AND CASE WHEN $1 = '' THEN pg_catalog.pg_function_is_visible(p.oid) ELSE n.nspname = $1 END
),
custom_type AS (
  SELECT t.oid, t.typname, t.typtype, t.typbasetype, t.typtypmod, t.typnotnull, t.typdefault, n.nspname
  FROM pg_catalog.pg_type t JOIN pg_catalog.pg_namespace n ON n.oid = t.typnamespace
  WHERE t.typname = $2 AND t.typtype IN ('e', 'd', 'r')
    AND CASE WHEN $1 = '' THEN pg_catalog.pg_type_is_visible(t.oid) ELSE n.nspname = $1 END
)
