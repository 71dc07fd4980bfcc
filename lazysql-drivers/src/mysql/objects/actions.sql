-- A key's first piece, which gives its actions. MariaDB has none for a login that can only SELECT.
SELECT 'foreign_key', constraint_schema, table_name, 0, JSON_OBJECT(
  'name', constraint_name, 'table', JSON_OBJECT('schema', constraint_schema, 'name', table_name),
  'target', JSON_OBJECT('schema', unique_constraint_schema, 'name', referenced_table_name),
  'onDelete', REPLACE(REPLACE(LOWER(delete_rule), ' ', '_'), 'restrict', 'no_action'),
  'onUpdate', REPLACE(REPLACE(LOWER(update_rule), ' ', '_'), 'restrict', 'no_action'))
FROM information_schema.referential_constraints WHERE constraint_schema {schema} AND table_name {name}
