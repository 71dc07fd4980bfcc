-- Parts of the relations with a name or a comment that the pattern $2 matches, and of those that they refer to.
-- `IS TRUE` makes a list a hash table, whatever the catalog's statistics say.
SELECT * FROM (
  WITH matched(oid) AS (
    SELECT oid FROM relation WHERE relname::pg_catalog.text COLLATE pg_catalog."C" ~* $2::pg_catalog.text
    UNION SELECT attrelid FROM pg_catalog.pg_attribute
    WHERE attnum > 0 AND attname::pg_catalog.text COLLATE pg_catalog."C" ~* $2
    UNION SELECT objoid FROM pg_catalog.pg_description
    WHERE classoid = 'pg_catalog.pg_class'::pg_catalog.regclass::pg_catalog.oid AND description COLLATE pg_catalog."C" ~* $2
  ),
  wanted(oid) AS (
    SELECT oid FROM matched
    UNION SELECT confrelid FROM pg_catalog.pg_constraint WHERE contype = 'f' AND (conrelid IN (SELECT oid FROM matched)) IS TRUE
  ),
  relation AS (SELECT * FROM relation WHERE (oid IN (SELECT oid FROM wanted)) IS TRUE)
{parts}
) parts
