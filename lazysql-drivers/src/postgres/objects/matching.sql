-- Parts of the relations with a name or a comment that the pattern $2 matches, and of those that they refer to.
-- A relation's texts are matched as one, since the pattern costs most as it starts.
-- `IS TRUE` makes a list a hash table, whatever the catalog's statistics say.
SELECT * FROM (
  WITH matched AS (
    SELECT r.oid FROM relation r
    WHERE pg_catalog.concat_ws(' ', r.relname,
      (SELECT pg_catalog.string_agg(a.attname::pg_catalog.text, ' ') FROM pg_catalog.pg_attribute a
       WHERE a.attrelid = r.oid AND a.attnum > 0),
      (SELECT pg_catalog.string_agg(d.description, ' ') FROM pg_catalog.pg_description d
       WHERE d.objoid = r.oid AND d.classoid = 'pg_catalog.pg_class'::pg_catalog.regclass::pg_catalog.oid)
    ) COLLATE pg_catalog."C" ~* $2::pg_catalog.text
  ),
  wanted(oid) AS (
    SELECT oid FROM matched
    UNION SELECT confrelid FROM pg_catalog.pg_constraint
    WHERE contype = 'f' AND (conrelid IN (SELECT oid FROM matched)) IS TRUE
  ),
  relation AS (SELECT * FROM relation WHERE (oid IN (SELECT oid FROM wanted)) IS TRUE)
{parts}
) parts
