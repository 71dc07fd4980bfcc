SELECT 'object', 'r' || r.oid::pg_catalog.text, 0, pg_catalog.json_build_object('engine', s.srvname)
FROM relation r
JOIN pg_catalog.pg_foreign_table f ON f.ftrelid = r.oid JOIN pg_catalog.pg_foreign_server s ON s.oid = f.ftserver
