-- pg_partition_tree would lock each partition.
SELECT 'object', 'r' || r.oid::pg_catalog.text, 0, (
  WITH RECURSIVE tree(oid) AS (
    SELECT r.oid UNION ALL SELECT i.inhrelid FROM tree JOIN pg_catalog.pg_inherits i ON i.inhparent = tree.oid
  )
  SELECT pg_catalog.json_build_object('partitions', pg_catalog.count(*), 'rows', NULLIF(pg_catalog.sum(
    GREATEST(c.reltuples::pg_catalog.int8, pg_catalog.pg_stat_get_live_tuples(c.oid))), 0))
  FROM tree JOIN pg_catalog.pg_class c ON c.oid = tree.oid WHERE c.relkind <> 'p'
)
FROM relation r WHERE r.relkind = 'p'
