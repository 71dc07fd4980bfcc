AND CONCAT(CONVERT(column_name USING utf8mb4), ' ', CONVERT(column_comment USING utf8mb4)) COLLATE utf8mb4_general_ci REGEXP
