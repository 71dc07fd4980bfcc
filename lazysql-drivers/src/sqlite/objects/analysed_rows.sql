-- What the last ANALYZE found. A partial index has fewer rows than its table.
SELECT max(CAST(stat AS INTEGER)) FROM main.sqlite_stat1 WHERE tbl = ?1
