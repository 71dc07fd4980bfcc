-- What could hide a call behind the names in $1: name, schema, kind, visible, takes, body.
-- Objects numbered below 16384 are the server's own, which the dialect already knows.
SELECT c.relname::text, n.nspname::text, found.kind,
       CASE WHEN pg_catalog.pg_table_is_visible(c.oid) THEN 'yes' END, NULL::text, found.body
FROM pg_catalog.pg_class c
JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
CROSS JOIN LATERAL (
    SELECT 'view', pg_catalog.pg_get_viewdef(c.oid) WHERE c.relkind = 'v'
    UNION ALL
    SELECT 'view', 'SELECT ' || pg_catalog.pg_get_expr(p.polqual, p.polrelid)
    FROM pg_catalog.pg_policy p
    WHERE c.relrowsecurity AND p.polrelid = c.oid AND pg_catalog.row_security_active(c.oid)
    UNION ALL
    -- A table is as foreign as any of its partitions and children.
    SELECT 'foreign', NULL
    WHERE c.relkind = 'f' OR c.relhassubclass AND c.oid IN (
        WITH RECURSIVE up (oid) AS (
            SELECT ftrelid FROM pg_catalog.pg_foreign_table
            UNION
            SELECT i.inhparent FROM pg_catalog.pg_inherits i JOIN up ON i.inhrelid = up.oid)
        SELECT oid FROM up)
) found (kind, body)
WHERE c.relname = ANY ($1::pg_catalog.name[]) AND c.oid >= 16384
UNION ALL
SELECT p.proname::text, n.nspname::text,
       CASE WHEN p.oid < 16384 THEN 'built_in'
            WHEN p.provolatile <> 'v' AND (l.lanpltrusted OR l.lanname IN ('c', 'internal')) THEN 'reading'
            ELSE 'volatile' END,
       -- Not pg_function_is_visible: an earlier function with the same arguments hides no named or defaulted call.
       CASE WHEN n.nspname = ANY (pg_catalog.current_schemas(true)) THEN 'yes' END,
       CASE WHEN p.pronargs = 0 OR p.pronargs - p.pronargdefaults > 1 THEN NULL
            WHEN (SELECT t.typtype IN ('c', 'p', 'd') FROM pg_catalog.pg_type t WHERE t.oid = p.proargtypes[0]) THEN 'row'
            ELSE 'value' END,
       CASE WHEN p.prokind = 'a' THEN (
                SELECT pg_catalog.string_agg('SELECT ' || step::text || '()', ';')
                FROM pg_catalog.pg_aggregate a, pg_catalog.unnest(ARRAY[a.aggtransfn, a.aggfinalfn, a.aggcombinefn,
                     a.aggmtransfn, a.aggminvtransfn, a.aggmfinalfn]) step
                WHERE a.aggfnoid = p.oid AND step::oid <> 0)
            -- Another name for one of the server's own functions.
            WHEN l.lanname = 'internal' AND p.oid >= 16384 THEN 'SELECT ' || pg_catalog.quote_ident(p.prosrc) || '()'
            WHEN l.lanname NOT IN ('sql', 'plpgsql') THEN NULL
            WHEN p.prosrc = '' THEN pg_catalog.pg_get_functiondef(p.oid)
            ELSE p.prosrc END
       || coalesce(E'\n;SELECT ' || pg_catalog.pg_get_expr(p.proargdefaults, 0), '')
FROM pg_catalog.pg_proc p
JOIN pg_catalog.pg_namespace n ON n.oid = p.pronamespace
JOIN pg_catalog.pg_language l ON l.oid = p.prolang
WHERE p.proname = ANY ($1::pg_catalog.name[]) AND (p.oid >= 16384 OR p.provolatile = 'v')
UNION ALL
SELECT o.oprname::text, n.nspname::text, 'operator',
       CASE WHEN n.nspname = ANY (pg_catalog.current_schemas(true)) THEN 'yes' END, NULL,
       'SELECT ' || o.oprcode::text || '()'
FROM pg_catalog.pg_operator o
JOIN pg_catalog.pg_namespace n ON n.oid = o.oprnamespace
WHERE o.oprname = ANY ($1::pg_catalog.name[]) AND o.oid >= 16384
  -- Extensions bring hundreds of operators whose compiled functions are declared to only read.
  AND (SELECT p.provolatile = 'v' OR p.probin IS NULL FROM pg_catalog.pg_proc p WHERE p.oid = o.oprcode)
