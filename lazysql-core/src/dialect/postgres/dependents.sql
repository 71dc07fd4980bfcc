SELECT DISTINCT CASE v.relkind WHEN 'm' THEN 'materialized view ' ELSE 'view ' END || v.relname
FROM pg_catalog.pg_depend d
JOIN pg_catalog.pg_rewrite r ON r.oid = d.objid AND d.classid = CAST('pg_catalog.pg_rewrite' AS pg_catalog.regclass)
JOIN pg_catalog.pg_class v ON v.oid = r.ev_class
WHERE d.refobjid = {oid} AND v.oid <> d.refobjid
ORDER BY 1
