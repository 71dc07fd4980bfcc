SELECT CONCAT('view ', table_name) FROM information_schema.views
WHERE table_schema = {schema} AND table_name <> {name} AND INSTR(view_definition, {quoted}) > 0
ORDER BY 1
