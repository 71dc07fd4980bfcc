SELECT 'column', 'r' || r.oid::pg_catalog.text, a.attnum, (SELECT pg_catalog.row_to_json(described) FROM (SELECT
  a.attname AS name, pg_catalog.format_type(a.atttypid, a.atttypmod) AS type,
  NOT (a.attnotnull OR t.typnotnull) AS nullable,
  CASE WHEN a.attgenerated = '' THEN COALESCE(d.expression, t.typdefault) END AS default,
  CASE WHEN a.attgenerated <> ''
    THEN pg_catalog.json_build_object('expression', d.expression, 'stored', a.attgenerated = 's') END AS generated,
  CASE WHEN a.attidentity = 'a' THEN 'always'
       WHEN a.attidentity = 'd' OR d.expression LIKE 'nextval(%::regclass)' THEN 'by_default' END AS identity,
  CASE WHEN a.attcollation <> t.typcollation
    THEN (SELECT l.collname FROM pg_catalog.pg_collation l WHERE l.oid = a.attcollation) END AS collation,
  CASE WHEN t.typcategory IN ('E', 'A')
    THEN ARRAY(SELECT e.enumlabel FROM pg_catalog.pg_enum e
               WHERE e.enumtypid IN (t.oid, t.typelem, t.typbasetype) ORDER BY e.enumsortorder) ELSE '{}' END AS labels,
  (SELECT c.description FROM pg_catalog.pg_description c WHERE c.objoid = r.oid AND c.objsubid = a.attnum
   AND c.classoid = 'pg_catalog.pg_class'::pg_catalog.regclass::pg_catalog.oid) AS comment
) described)
FROM relation r
JOIN pg_catalog.pg_attribute a ON a.attrelid = r.oid AND a.attnum > 0 AND NOT a.attisdropped
JOIN pg_catalog.pg_type t ON t.oid = a.atttypid
LEFT JOIN (SELECT adrelid, adnum, pg_catalog.pg_get_expr(adbin, adrelid, true) AS expression FROM pg_catalog.pg_attrdef
           WHERE adrelid = (SELECT oid FROM relation)) d ON d.adnum = a.attnum
WHERE r.relkind <> 'S'
