-- Not every edition has row security. Without it there is no result set, so this query comes last.
IF OBJECT_ID('sys.security_predicates') IS NOT NULL
  SELECT o.object_id
  FROM sys.objects o
  JOIN sys.security_predicates p ON p.target_object_id = o.object_id
  WHERE {filter};
