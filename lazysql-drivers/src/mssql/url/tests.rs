use super::*;

fn read(text: &str) -> Target {
    let registry = crate::registry();
    let target = registry.parse(text).unwrap_or_else(|error| panic!("{text}: {error}"));
    assert_eq!(registry.parse(&registry.url(&target).unwrap()).unwrap(), target.without_secret(), "{text}");
    target
}

#[test]
fn every_client_s_form_gives_the_same_target() {
    let target = read("mssql://app:a%3Bb%40}c@db.example.com/Shop?sslmode=require");
    assert_eq!(target.to_string(), "mssql://app@db.example.com:1433/Shop?sslmode=require");
    assert_eq!(target.password, Some(Secret::new("a;b@}c")));
    for text in [
        "sqlserver://app:a;b@}c@DB.example.com:1433?database=Shop&TrustServerCertificate=true",
        "mssql+pyodbc://app:a%3Bb%40}c@db.example.com/Shop?driver=ODBC+Driver+18&TrustServerCertificate=yes",
        "jdbc:sqlserver://db.example.com:1433;databaseName=Shop;user=app;password={a;b@}}c};trustServerCertificate=true",
        "Driver={ODBC Driver 18 for SQL Server};Server=tcp:db.example.com,1433;UID=app;PWD={a;b@}}c};Database=Shop;\
         Encrypt=yes;TrustServerCertificate=yes;Connection Timeout=30;",
        "Data Source = db.example.com; Initial Catalog=Shop;\r\n User ID=app; Password=\"a;b@}c\"; \
         MultipleActiveResultSets=True; Trust Server Certificate=True",
    ] {
        assert_eq!(read(text), target, "{text}");
    }
}

#[test]
fn servers_instances_and_logins_are_read() {
    for (text, shown) in [
        (r"Server=localhost\DEV,1444", "localhost:1444?instance=DEV"),
        (r"mssql://localhost\dev:1444", "localhost:1444?instance=DEV"),
        (r"Server=.\SQLEXPRESS", "localhost:1434?browser=yes&instance=SQLEXPRESS"),
        ("sqlserver://h/dev?database=d", "h:1434/d?browser=yes&instance=DEV"),
        (r"Server=(local)\MSSQLSERVER;Trusted_Connection=True", "localhost:1433?authentication=windows"),
        (r"Server=(LocalDB)\MSSQLLocalDB;Database=d", r"(localdb)\MSSQLLocalDB/d"),
        (r"Server=np:\\.\pipe\sql\query", r"\\.\pipe\sql\query"),
        ("Server=::1,1500", "[::1]:1500"),
        ("mssql://[::1]", "[::1]:1433"),
        ("Server=h;Encrypt=True", "h:1433?sslmode=verify-full"),
        ("Server=h;Encrypt=Strict;TrustServerCertificate=yes", "h:1433?encrypt=strict&sslmode=verify-full"),
        ("Server=h;Encrypt=False;ApplicationIntent=ReadOnly", "h:1433?sslmode=prefer"),
        ("Server=h;AccessToken=canary", "h:1433?authentication=token"),
        ("mssql://h?set.lock_timeout=500", "h:1433?set.lock_timeout=500"),
    ] {
        assert_eq!(read(text).to_string(), format!("mssql://{shown}"));
    }
}

#[test]
fn other_engines_strings_are_left_alone() {
    for text in ["Server=h;Port=3306;Uid=u", "Driver={PostgreSQL};Server=h", "Data Source=app.db", "host=h user=u"] {
        assert!(!keywords::is_connection_string(text), "{text}");
    }
}

#[test]
fn an_unknown_option_names_the_nearest() {
    let error = parse("Server=h;Encrpyt=yes").unwrap_err();
    assert_eq!(error.to_string(), "the connection has an unknown option `Encrpyt` (did you mean `encrypt`?)");
}

#[test]
fn no_error_repeats_a_part_of_a_password() {
    for text in [
        "mssql://u:canary/canary@h/d",
        "mssql://u:12?canary@h/d",
        "mssql://u:12?canary=x@h/d",
        "mssql://u:canary/d",
        "mssql://u:canary%ff@h/d",
        "mssql://u:canary@h:0/d",
        "mssql://h?password=x&canary",
        "Server=h;PWD=a;canary",
        "Server=h;PWD=a;canary=b",
        "Server=h;PWD={a;canary=b",
        "Server=h;PWD=a;Encrypt=canary",
        "Server=h;Pasword=canary",
        "Server=h PWD=canary",
        "Server=h;Authentication=Active Directory Password;PWD=canary",
    ] {
        let error = parse(text).expect_err(text);
        assert_eq!(error.code, Code::InvalidUrl);
        assert!(!format!("{error:?}").contains("canary"), "{text}: {error}");
    }
}
