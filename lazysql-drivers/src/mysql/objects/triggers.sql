SELECT 'trigger', event_object_schema, event_object_table, 0, JSON_OBJECT(
  'name', trigger_name, 'timing', LOWER(action_timing), 'action', IFNULL(CONVERT(action_statement USING utf8mb4), ''),
  'events', JSON_EXTRACT(CONCAT('["', REPLACE(LOWER(event_manipulation), ',', '","'), '"]'), '$'))
FROM information_schema.triggers WHERE event_object_schema {schema} AND event_object_table {name}
