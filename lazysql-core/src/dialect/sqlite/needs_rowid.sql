EXISTS (SELECT 1 FROM sqlite_schema WHERE type = 'table' AND name = {name} AND sql NOT LIKE '%without%rowid%')
AND EXISTS (SELECT 1 FROM sqlite_schema
  WHERE sql LIKE 'create virtual table%' OR type IN ('view', 'trigger') AND sql LIKE '%rowid%')
