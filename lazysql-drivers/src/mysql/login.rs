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
    Ok(Login {
        least_privilege_sql: Some(reader(host, text(&facts, 1).as_deref())),
        user,
        role: text(&facts, 2).filter(|role| role != "NONE"),
        encrypted: text(&cipher, 1).map(|cipher| !cipher.is_empty()),
        file_privilege: grants.any(|grant| grants_globally(grant, &["ALL PRIVILEGES", "FILE"])).then(|| "FILE".into()),
    })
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
