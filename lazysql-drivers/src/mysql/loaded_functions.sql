-- The functions that native libraries have added. Those of MySQL's components aren't in mysql.func, and only MySQL
-- runs the comment.
SELECT CAST(name AS BINARY) FROM mysql.func
/*!80000 UNION SELECT CAST(udf_name AS BINARY) FROM performance_schema.user_defined_functions */
