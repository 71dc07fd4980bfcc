-- Names alone need no table to be opened.
SELECT 'object', table_schema, table_name, 0, JSON_OBJECT('schema', table_schema, 'name', table_name, 'needsSchema', TRUE)
FROM information_schema.tables WHERE table_schema {schema} AND BINARY table_schema <> BINARY DATABASE()
