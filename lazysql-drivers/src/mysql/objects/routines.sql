SELECT 'object', r.routine_schema, CONCAT(r.routine_name, '/', r.routine_type), 0, JSON_OBJECT(
  'schema', r.routine_schema, 'name', r.routine_name, 'needsSchema', NOT (BINARY r.routine_schema <=> BINARY DATABASE()),
  'kind', LOWER(r.routine_type), 'comment', NULLIF(r.routine_comment, ''),
  'signature', CONCAT('(', IFNULL(p.list, ''), ')', IFNULL(CONCAT(' RETURNS ', r.dtd_identifier), '')))
FROM information_schema.routines r
LEFT JOIN (
  SELECT specific_schema, specific_name, routine_type, GROUP_CONCAT(
    CONCAT_WS(' ', NULLIF(parameter_mode, 'IN'), parameter_name, dtd_identifier) ORDER BY ordinal_position SEPARATOR ', '
  ) AS list
  FROM information_schema.parameters WHERE specific_schema {schema} AND specific_name {name} AND ordinal_position > 0
  GROUP BY specific_schema, specific_name, routine_type
) p ON p.specific_schema = r.routine_schema AND p.specific_name = r.routine_name AND p.routine_type = r.routine_type
WHERE r.routine_schema {schema} AND r.routine_name {name} AND r.routine_type IN ('FUNCTION', 'PROCEDURE')
