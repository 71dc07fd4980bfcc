-- Each foreign key that changes another table when rows of the table ?1 go, with a query for a row that uses it.
SELECT child.name,
       format('SELECT 1 FROM main."%w" WHERE %s',
              child.name, group_concat(format('"%w" IS NOT NULL', reference."from"), ' AND '))
FROM main.sqlite_schema AS child, pragma_foreign_key_list(child.name, 'main') AS reference
WHERE child.type = 'table'
  AND child.name <> ?1 COLLATE NOCASE
  AND reference."table" = ?1 COLLATE NOCASE
  AND reference.on_delete IN ('CASCADE', 'SET NULL', 'SET DEFAULT')
GROUP BY child.name, reference.id
ORDER BY child.name
