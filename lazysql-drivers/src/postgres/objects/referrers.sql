-- No index leads from a table to the keys that refer to it, but one leads to all that depends on it.
AND k.oid = ANY (ARRAY(
  SELECT d.objid FROM pg_catalog.pg_depend d
  WHERE d.refclassid = 'pg_catalog.pg_class'::pg_catalog.regclass::pg_catalog.oid AND d.refobjid = (SELECT oid FROM relation)
    AND d.classid = 'pg_catalog.pg_constraint'::pg_catalog.regclass::pg_catalog.oid))
