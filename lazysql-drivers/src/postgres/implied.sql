-- The code that the names in $1 bring along unnamed, in the columns of definitions.sql.
-- Objects numbered below 16384 are the server's own.
WITH RECURSIVE typed (name, oid) AS (
    SELECT t.typname, t.oid FROM pg_catalog.pg_type t
    WHERE t.typname = ANY ($1::pg_catalog.name[]) AND t.oid >= 16384
    UNION
    SELECT p.proname, used
    FROM pg_catalog.pg_proc p,
         pg_catalog.unnest(coalesce(p.proallargtypes, p.proargtypes::pg_catalog.oid[]) || p.prorettype) used
    WHERE p.proname = ANY ($1::pg_catalog.name[]) AND used >= 16384
    UNION
    SELECT typed.name, part.oid
    FROM typed JOIN pg_catalog.pg_type t ON t.oid = typed.oid
    CROSS JOIN LATERAL (
        VALUES (t.typbasetype), (t.typelem)
        UNION ALL SELECT g.rngsubtype FROM pg_catalog.pg_range g WHERE g.rngtypid = t.oid
        UNION ALL SELECT a.atttypid FROM pg_catalog.pg_attribute a WHERE a.attrelid = t.typrelid
        -- A multirange depends on its range.
        UNION ALL SELECT d.refobjid FROM pg_catalog.pg_depend d
        WHERE t.typtype = 'm' AND d.classid = t.tableoid AND d.objid = t.oid AND d.refclassid = t.tableoid
    ) part (oid)
    WHERE part.oid >= 16384
),
found (name, schema, body) AS (
    SELECT typed.name, '', 'SELECT ' || pg_catalog.pg_get_expr(k.conbin, 0)
    FROM typed JOIN pg_catalog.pg_constraint k ON k.contypid = typed.oid AND k.contype = 'c'
    UNION
    SELECT typed.name, '', 'SELECT ' || pg_catalog.pg_get_expr(t.typdefaultbin, 0)
    FROM typed JOIN pg_catalog.pg_type t ON t.oid = typed.oid AND t.typdefaultbin IS NOT NULL
    UNION
    -- A user's cast between two of the server's types can come into any statement.
    SELECT coalesce(typed.name, ''), '', 'SELECT ' || c.castfunc::pg_catalog.regproc::text || '()'
    FROM pg_catalog.pg_cast c
    JOIN pg_catalog.pg_proc p ON p.oid = c.castfunc AND p.oid >= 16384 AND (p.provolatile = 'v' OR p.probin IS NULL)
    LEFT JOIN typed ON typed.oid IN (c.castsource, c.casttarget)
    WHERE typed.oid IS NOT NULL OR c.castsource < 16384 AND c.casttarget < 16384 AND '' = ANY ($1::pg_catalog.name[])
    UNION
    SELECT c.relname, '', 'SELECT ' || pg_catalog.pg_get_expr(condition, c.oid)
    FROM pg_catalog.pg_class c JOIN pg_catalog.pg_policy p ON p.polrelid = c.oid,
         LATERAL (VALUES (p.polqual), (p.polwithcheck)) conditions (condition)
    WHERE c.relname = ANY ($1::pg_catalog.name[]) AND condition IS NOT NULL AND pg_catalog.row_security_active(c.oid)
    UNION
    -- A function with a search path of its own, once for each schema there that has a table which it may mean.
    SELECT p.proname, n.nspname::text, p.prosrc
    FROM pg_catalog.pg_proc p, pg_catalog.unnest(p.proconfig) setting, pg_catalog.pg_namespace n
    WHERE p.proname = ANY ($1::pg_catalog.name[]) AND p.probin IS NULL AND setting LIKE 'search\_path=%'
      AND pg_catalog.strpos(setting, n.nspname::text) > 0 AND n.oid <> p.pronamespace
      AND EXISTS (SELECT FROM pg_catalog.pg_class c WHERE c.relnamespace = n.oid AND c.oid >= 16384
                  AND c.relkind IN ('r', 'p', 'v', 'f')
                  AND pg_catalog.strpos(pg_catalog.lower(p.prosrc), pg_catalog.lower(c.relname::text)) > 0)
)
SELECT name::text, schema, 'volatile', NULL::text, NULL::text, body FROM found
