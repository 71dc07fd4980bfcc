-- One row for each type in $1, in that order: its name, and '[]' if it is an array of that.
SELECT coalesce(element.typname, t.typname), CASE WHEN element.oid IS NOT NULL THEN '[]' END
FROM pg_catalog.unnest($1::pg_catalog.oid[]) WITH ORDINALITY AS wanted (oid, n)
LEFT JOIN pg_catalog.pg_type t ON t.oid OPERATOR(pg_catalog.=) wanted.oid
LEFT JOIN pg_catalog.pg_type element
  ON element.oid OPERATOR(pg_catalog.=) t.typelem AND element.typarray OPERATOR(pg_catalog.=) t.oid
ORDER BY wanted.n
