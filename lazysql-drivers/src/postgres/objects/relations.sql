SELECT 'object', 'r' || r.oid::pg_catalog.text, 0, pg_catalog.json_build_object(
  'schema', r.nspname, 'name', r.relname, 'needsSchema', NOT pg_catalog.pg_table_is_visible(r.oid),
  'kind', CASE r.relkind WHEN 'f' THEN 'foreign_table' WHEN 'v' THEN 'view' WHEN 'm' THEN 'materialized_view'
                         WHEN 'S' THEN 'sequence' WHEN 'c' THEN 'type' ELSE 'table' END,
  'rowSecurity', r.relrowsecurity, 'noRollback', r.relkind = 'f',
  'comment', (SELECT d.description FROM pg_catalog.pg_description d WHERE d.objoid = r.oid AND d.objsubid = 0
              AND d.classoid = 'pg_catalog.pg_class'::pg_catalog.regclass::pg_catalog.oid),
  'partitionKey', CASE WHEN r.relkind = 'p' THEN pg_catalog.pg_get_partkeydef(r.oid) END,
  -- The live count is the fresher one, but it starts again from 0 after a crash or a reset, until the next ANALYZE.
  'rows', CASE WHEN r.relkind IN ('r', 'm') THEN
    CASE WHEN pg_catalog.pg_stat_get_analyze_count(r.oid) + pg_catalog.pg_stat_get_autoanalyze_count(r.oid) > 0
         THEN pg_catalog.pg_stat_get_live_tuples(r.oid)
         ELSE NULLIF(GREATEST(r.reltuples::pg_catalog.int8, pg_catalog.pg_stat_get_live_tuples(r.oid)), 0) END END
)
FROM relation r
