-- One thing that lets this login change the database, as itself or as any role that it can become.
SELECT found.what
FROM pg_catalog.pg_roles r
CROSS JOIN LATERAL (
    SELECT 'it can become ' || r.rolname || ', which is a superuser or makes roles' WHERE r.rolsuper OR r.rolcreaterole
    UNION ALL
    SELECT 'it owns the database' FROM pg_catalog.pg_database
    WHERE datname = pg_catalog.current_database() AND datdba = r.oid
    UNION ALL
    SELECT 'it owns the schema ' || nspname FROM pg_catalog.pg_namespace
    WHERE nspowner = r.oid AND nspname !~ '^pg_'
    UNION ALL
    SELECT 'it may change ' || n.nspname || '.' || c.relname
    FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'f') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
      AND (c.relowner = r.oid
           OR pg_catalog.has_table_privilege(r.oid, c.oid, 'DELETE, TRUNCATE, TRIGGER')
           OR pg_catalog.has_any_column_privilege(r.oid, c.oid, 'INSERT, UPDATE'))
) AS found (what)
WHERE pg_catalog.pg_has_role(session_user, r.oid, 'MEMBER')
LIMIT 1
