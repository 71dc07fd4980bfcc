-- The table or view that the quoted name $1 means.
WITH relation AS (
  SELECT c.oid, c.relname, c.relkind, c.reltuples, c.relrowsecurity, n.nspname
  FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
  WHERE c.oid = (SELECT pg_catalog.to_regclass($1::pg_catalog.text)::pg_catalog.oid)
    AND c.relkind IN ('r', 'p', 'f', 'v', 'm')
)
