-- One row for each schema of the users' and each role that makes tables in it.
SELECT session_user, current_user, pg_catalog.current_database(),
    (SELECT pg_catalog.string_agg(rolname, ', ' ORDER BY rolname) FROM pg_catalog.pg_roles
     WHERE rolname IN ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program')
        AND pg_catalog.pg_has_role(session_user, oid, 'MEMBER')),
    made.nspname, made.rolname, made.is_open
FROM (SELECT) AS one
LEFT JOIN (
    SELECT n.nspname, r.rolname, pg_catalog.has_schema_privilege('public', n.oid, 'CREATE') AS is_open
    FROM pg_catalog.pg_namespace n
    CROSS JOIN LATERAL (
        SELECT c.relowner FROM pg_catalog.pg_class c WHERE c.relnamespace = n.oid
        UNION SELECT n.nspowner
        UNION SELECT datdba FROM pg_catalog.pg_database WHERE datname = pg_catalog.current_database()
    ) AS owners (oid)
    JOIN pg_catalog.pg_roles r ON r.oid = owners.oid AND r.rolname <> 'pg_database_owner'
    WHERE n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
) AS made ON true
ORDER BY made.nspname, made.rolname
