-- The views by the names in a JSON array: name, schema, kind, visible, takes, body.
SELECT asked.value, 'main', 'view', 'yes', '', object.sql
FROM sqlite_schema AS object
CROSS JOIN json_each(?) AS asked
WHERE object.type = 'view' AND object.name = asked.value COLLATE NOCASE
