DO $$
DECLARE
    earlier pg_catalog.json := nullif(pg_catalog.current_setting('lazysql.found', true), '');
BEGIN
    IF earlier IS NOT NULL THEN
        RESET SESSION AUTHORIZATION;
        RESET ROLE;
        RESET ALL;
        PERFORM pg_catalog.set_config(key, value, false) FROM pg_catalog.json_each_text(earlier);
    END IF;
END
$$
