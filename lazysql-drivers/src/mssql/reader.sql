CREATE LOGIN lazysql_reader WITH PASSWORD = '<a new password>';
USE {database};
CREATE USER lazysql_reader FOR LOGIN lazysql_reader;
ALTER ROLE db_datareader ADD MEMBER lazysql_reader;
GRANT VIEW DEFINITION, SHOWPLAN TO lazysql_reader;
