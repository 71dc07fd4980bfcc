//! What a connection test shows of the login, and the SQL for one that can only read.

use lazysql_core::dialect::{self, Dialect};
use lazysql_core::driver::Login;
use lazysql_core::{Result, Value};

use super::pins::grants_globally;
use super::session::MySqlSession;

pub(super) async fn describe(session: &mut MySqlSession) -> Result<Login> {
    let text = |rows: &[Vec<Value<'_>>], index: usize| Some(rows.first()?.get(index)?.as_str()?.to_owned());
    let facts = session.catalog_rows("SELECT CURRENT_USER(), DATABASE(), CURRENT_ROLE()", &[]).await;
    // MySQL 5.7 has no roles.
    let facts = match facts {
        Ok(facts) => facts,
        Err(_) => session.catalog_rows("SELECT CURRENT_USER(), DATABASE()", &[]).await?,
    };
    let cipher = session.catalog_rows("SHOW SESSION STATUS LIKE 'Ssl_cipher'", &[]).await?;
    // A server that checks no grants has none to show, and its logins count as superusers.
    let grants = session.catalog_rows("SHOW GRANTS", &[]).await.unwrap_or_default();
    let mut grants = grants.iter().flatten().filter_map(Value::as_str);
    let user = text(&facts, 0);
    let host = user.as_deref().and_then(|user| user.rsplit_once('@')).map_or("%", |(_, host)| host);
    let (database, role) = (text(&facts, 1).unwrap_or_default(), text(&facts, 2).unwrap_or_default());
    Ok(Login {
        write_privilege: grants.clone().find_map(|grant| write_privilege(grant, &database, &role)),
        least_privilege_sql: Some(reader(host, text(&facts, 1).as_deref())),
        user,
        role: text(&facts, 2).filter(|role| role != "NONE"),
        encrypted: text(&cipher, 1).map(|cipher| !cipher.is_empty()),
        file_privilege: grants.any(|grant| grants_globally(grant, &["ALL PRIVILEGES", "FILE"])).then(|| "FILE".into()),
    })
}

/// What a line of `SHOW GRANTS` allows beyond reading `database`. The active roles' own lines are among them.
fn write_privilege(grant: &str, database: &str, active_roles: &str) -> Option<String> {
    const READING: &[&str] =
        &["USAGE", "SELECT", "SHOW", "PROCESS", "REPLICATION CLIENT", "BINLOG MONITOR", "CREATE TEMPORARY", "PROXY"];
    let (granted, _) = grant.strip_prefix("GRANT ")?.split_once(" TO ")?;
    let Some((privileges, scope)) = granted.split_once(" ON ") else {
        let is_active = |role: &str| active_roles.split(',').any(|it| it.replace('`', "") == role.replace('`', ""));
        return (!granted.split(',').all(is_active)).then(|| format!("it can take the role {granted}"));
    };
    // A database's name in a grant is a pattern.
    let name = scope.split('`').nth(1).filter(|_| !scope.starts_with('*')).unwrap_or("%").replace(r"\_", "\0");
    let start = name.split(['%', '_']).next().unwrap_or_default().replace('\0', "_").to_lowercase();
    let is_here = database.is_empty()
        || if name.contains(['%', '_']) {
            database.to_lowercase().starts_with(&start)
        } else {
            database.to_lowercase() == start
        };
    let mut each = privileges.split(',').map(str::trim).filter(|it| it.starts_with(|c: char| c.is_ascii_uppercase()));
    let writing = each.find(|privilege| !READING.iter().any(|reading| privilege.starts_with(reading)))?;
    (is_here || start == "mysql").then(|| format!("it has {writing} on {scope}"))
}

/// The new account may come from the same hosts as the present one.
fn reader(host: &str, database: Option<&str>) -> String {
    let account = format!("lazysql_reader@{}", dialect::MySql.quote(host));
    // In a grant, `_` and `%` would match other databases.
    let pattern = |name: &str| dialect::MySql.quote(&name.replace('\\', r"\\").replace('_', r"\_").replace('%', r"\%"));
    format!(
        "CREATE USER {account} IDENTIFIED BY <a new password, in single quotes>;\n\
         GRANT SELECT, SHOW VIEW ON {}.* TO {account};",
        database.map_or_else(|| "<the database>".to_owned(), pattern)
    )
}
