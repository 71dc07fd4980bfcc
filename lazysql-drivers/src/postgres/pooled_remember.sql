SELECT pg_catalog.set_config('lazysql.found', pg_catalog.json_object_agg(name, setting)::text, false)
FROM (
    SELECT name, setting FROM pg_catalog.pg_settings WHERE source = 'session' AND name NOT LIKE 'transaction%'
    UNION ALL
    SELECT 'role', pg_catalog.current_setting('role')
) AS found
