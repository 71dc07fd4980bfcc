SELECT TOP (1) reason
FROM (
  SELECT CONCAT('it has ', p.name, ' on the database') AS reason
  FROM (VALUES ('ALTER'), ('CREATE TABLE'), ('INSERT'), ('UPDATE'), ('DELETE'), ('EXECUTE')) AS p (name)
  WHERE HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', p.name) = 1
  UNION ALL
  SELECT CONCAT('it has ', p.name, ' on ', SCHEMA_NAME(o.schema_id), '.', o.name)
  FROM sys.objects o
  JOIN (VALUES ('ALTER'), ('INSERT'), ('UPDATE'), ('DELETE'), ('EXECUTE')) AS p (name)
    ON o.type IN ('U', 'V') AND p.name <> 'EXECUTE' OR o.type IN ('P', 'PC') AND p.name = 'EXECUTE'
  WHERE o.is_ms_shipped = 0
    AND HAS_PERMS_BY_NAME(CONCAT(QUOTENAME(SCHEMA_NAME(o.schema_id)), '.', QUOTENAME(o.name)), 'OBJECT', p.name) = 1
) AS found
