SELECT sql FROM main.sqlite_schema WHERE type = 'index' AND name = ?1
