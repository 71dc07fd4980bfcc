-- The same from InnoDB's own list, which opens nothing but takes the PROCESS privilege. It spells names as files are.
SELECT DISTINCT 'referrer',
  CONVERT(CONVERT(BINARY SUBSTRING_INDEX(for_name, '/', 1) USING filename) USING utf8mb4),
  CONVERT(CONVERT(BINARY SUBSTRING_INDEX(for_name, '/', -1) USING filename) USING utf8mb4)
FROM information_schema.innodb_sys_foreign
WHERE CONVERT(CONVERT(BINARY SUBSTRING_INDEX(ref_name, '/', 1) USING filename) USING utf8mb4) {schema}
  AND CONVERT(CONVERT(BINARY SUBSTRING_INDEX(ref_name, '/', -1) USING filename) USING utf8mb4) {name}
